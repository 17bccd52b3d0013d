import { createContext } from "react";

/** What a node needs to know of its chat. It changes seldom, for each change redraws every node. */
export const ChatContext = createContext({
  chatId: "",
  cwd: null as string | null,
});
