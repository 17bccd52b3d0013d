import { useEffect } from "react";
import { Route, Switch, useLocation } from "wouter";
import { ChatScreen } from "../chat/chat-screen.tsx";
import { NewChat } from "../chat/new-chat.tsx";
import { drawerOpen, isWide, merging, panel } from "../state/panel.ts";
import { useWorkers } from "../state/source.ts";
import { useLive } from "../state/value.ts";
import { onDemand } from "../ui/on-demand.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { WorkersScreen } from "../workers/workers-screen.tsx";
import { useNewTabs } from "../workspace/use-new-tabs.ts";
import { Workspace } from "../workspace/workspace.tsx";
import { Sidebar } from "./sidebar.tsx";
import { SignIn } from "./sign-in.tsx";

const AttemptsScreen = onDemand(
  async () => (await import("../projects/attempts-screen.tsx")).AttemptsScreen,
);
const MergeDialog = onDemand(
  async () => (await import("../projects/merge-dialog.tsx")).MergeDialog,
);

export function Shell() {
  const { connection } = useWorkers();
  const isDrawerOpen = useLive(drawerOpen);
  const merge = useLive(merging);
  const [path] = useLocation();
  useEffect(() => {
    if (!isWide()) panel.set(null);
  }, [path]);
  useNewTabs();

  if (connection.error?.code === "unauthorized") return <SignIn wasRefused />;
  return (
    <div className={`shell ${isDrawerOpen ? "drawer-open" : ""}`}>
      <Sidebar />
      <div className="scrim" onClick={() => drawerOpen.set(false)} />
      <main className="screen">
        {["reconnecting", "failed"].includes(connection.state) && (
          <div className="banner" role="alert">
            <strong>No connection to the source.</strong>{" "}
            {connection.state === "failed"
              ? connection.error?.message
              : "Trying again. What you see may be out of date."}
          </div>
        )}
        <Switch>
          <Route path="/chats/:id">{({ id }) => <ChatScreen key={id} chatId={id} />}</Route>
          <Route path="/attempts/:group">
            {({ group }) => <AttemptsScreen key={group} group={group} />}
          </Route>
          <Route path="/workers" component={WorkersScreen} />
          <Route path="/workspace">
            <div className="screen">
              <TopBar title="Workspace" />
              <Workspace />
            </div>
          </Route>
          <Route component={NewChat} />
        </Switch>
      </main>
      {merge && <MergeDialog key={`${merge.kind} ${merge.chatId}`} {...merge} />}
    </div>
  );
}
