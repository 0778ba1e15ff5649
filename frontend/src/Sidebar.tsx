import { LogOut, SunMoon } from "lucide-react";
import { Link, useLocation } from "wouter";
import { api, type Schemas } from "./api/client";
import { toggleTheme } from "./lib/theme";
import logo from "./logo.svg";
import { routes } from "./routes";

const links = routes
  .flatMap(({ path, nav }) => (nav ? [{ href: path, ...nav }] : []))
  .sort((a, b) => a.order - b.order);

export function Sidebar({ user }: { user: Schemas["User"] }) {
  const [location] = useLocation();
  const signOut = () => api.DELETE("/api/session").then(() => window.location.reload());
  return (
    <header className="sidebar">
      <Link href="/" className="brand">
        <img src={logo} alt="" width={22} height={22} />
        <span>Inquest</span>
      </Link>
      <nav aria-label="Main">
        {links.map(({ href, label, icon: Icon }) => (
          <Link
            key={href}
            href={href}
            aria-current={location === href || location.startsWith(`${href}/`) ? "page" : undefined}
          >
            <Icon size={16} aria-hidden />
            <span>{label}</span>
          </Link>
        ))}
      </nav>
      <div className="sidebar-foot">
        <button onClick={toggleTheme}>
          <SunMoon size={16} aria-hidden />
          <span>Switch theme</span>
        </button>
        {user.signed_in && (
          <button onClick={signOut}>
            <LogOut size={16} aria-hidden />
            <span>Sign out {user.name}</span>
          </button>
        )}
      </div>
    </header>
  );
}
