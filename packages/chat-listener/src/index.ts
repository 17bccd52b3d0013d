export { ChatClientListener, type ListenerOptions } from "./chat-client-listener.ts";
export { ChatClientOverTransport } from "./chat-client-over-transport.ts";
export { loadsOf } from "./services/load.ts";
