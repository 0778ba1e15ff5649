import { Suspense } from "react";
import { Link, Route, Switch } from "wouter";
import { useSession } from "./api/queries";
import { Page } from "./components/Page";
import { PageBoundary } from "./components/PageBoundary";
import { Empty, Loaded, Loading } from "./components/States";
import { routes } from "./routes";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";

export function App() {
  return (
    <Loaded query={useSession()}>
      {(session) =>
        session.user ? (
          <div className="shell">
            <a className="skip" href="#main">
              Skip to the content
            </a>
            <Sidebar user={session.user} />
            <main id="main">
              <Suspense fallback={<Loading />}>
                <Switch>
                  {routes.map(({ path, component: Component }) => (
                    <Route key={path} path={path}>
                      <PageBoundary key={path}>
                        <Component />
                      </PageBoundary>
                    </Route>
                  ))}
                  <Route>
                    <Page title="Not found">
                      <Empty title="There is no such page.">
                        <Link href="/">Start an investigation</Link>
                      </Empty>
                    </Page>
                  </Route>
                </Switch>
              </Suspense>
            </main>
          </div>
        ) : (
          <SignIn session={session} />
        )
      }
    </Loaded>
  );
}
