// Runs npm on a copy of the manifests, and links what it installed into the environment's node_modules.
const { spawnSync } = require("child_process");
const fs = require("fs");
const path = require("path");

// `top` holds the lock, `service` is where jobs run, and `folders` are all whose manifests npm reads.
const [project, environment, top, service, ...folders] = process.argv.slice(1);
const copy = path.join(environment, "npm");

function copyManifest(folder) {
  const manifest = require(path.join(project, folder, "package.json"));
  // Scripts such as `prepare` would look for sources that the copy lacks.
  delete manifest.scripts;
  fs.mkdirSync(path.join(copy, folder), { recursive: true });
  fs.writeFileSync(path.join(copy, folder, "package.json"), JSON.stringify(manifest));
}

function install() {
  const present = ["package-lock.json", ".npmrc"].filter((name) => fs.existsSync(path.join(project, top, name)));
  present.forEach((name) => fs.copyFileSync(path.join(project, top, name), path.join(copy, top, name)));
  const command = [present.includes("package-lock.json") ? "ci" : "install", "--no-audit", "--no-fund"];
  if (spawnSync("npm", command, { cwd: path.join(copy, top), stdio: "inherit" }).status !== 0) process.exit(1);
}

function link(installed, linked) {
  fs.mkdirSync(linked, { recursive: true });
  for (const name of fs.existsSync(installed) ? fs.readdirSync(installed) : []) {
    const [source, target] = [path.join(installed, name), path.join(linked, name)];
    if (name.startsWith("@") || name === ".bin") {
      link(source, target);
    } else if (fs.existsSync(source)) {
      const real = fs.realpathSync(source);
      fs.rmSync(target, { force: true });
      // The repository's own packages come from each trial's tree.
      fs.symlinkSync(real.includes("/node_modules/") ? real : real.replace(copy, project), target);
    }
  }
}

folders.forEach(copyManifest);
install();
// The service's own versions win over the workspace's, as the nearest node_modules would.
for (const folder of new Set([top, service])) {
  link(path.join(copy, folder, "node_modules"), path.join(environment, "node_modules"));
}
