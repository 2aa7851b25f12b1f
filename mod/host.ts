// The engine, as the rest of the mod sees it.
//
// Client 2.1.296 refuses a module that hands `$` to a function of another file. So register.ts
// makes a `Host` from each event's `$`, and passes that.

import type {
  PaneOpenArgs,
  PluginOptions,
  ProcessRunInit,
  ProcessRunResult,
  PromptSubmitArgs,
  PromptSubmitResult,
  SessionUsage,
  SessionUsageArgs,
  Timer,
} from 'claude-code'

export type Session = {
  id: string
  /** The project's folder. */
  root: string
  cwd: string
  /** Changes with each prompt. */
  prompt: string
  model: string
  version: string
  /** Absent on a client without `session.info`, and in a session that keeps none. */
  transcript?: string
}

export type Host = {
  pluginRoot: string
  options: PluginOptions
  session: () => Promise<Session>
  model: () => Promise<string>
  /** Whether the user has told the client to write no transcript. It names one all the same. */
  keepsNoHistory: () => Promise<boolean>
  transcript: () => Promise<Session['transcript']>
  usage: (args?: SessionUsageArgs) => Promise<SessionUsage>
  /** What moves when the conversation does, and costs the engine nothing to tell. */
  glimpse: () => Promise<unknown>
  /** Changes when the file does. `undefined` if it is not there. */
  stamp: (path: string) => Promise<unknown>
  /** In bytes. A file that is not there has none. */
  size: (path: string) => Promise<number>
  read: (path: string) => Promise<string | undefined>
  readPart: (path: string, offset: number, length: number) => Promise<string | undefined>
  write: (path: string, text: string) => Promise<void>
  remove: (path: string) => Promise<void>
  /** The exports of meter.wasm. Rejects on a client without WebAssembly. */
  instantiate: () => Promise<unknown>
  /** Those that are set, of all that the meter reads. */
  variables: () => Promise<[string, string][]>
  /** The user's, and each other source's, the one that wins first. */
  settings: () => Promise<{ user: unknown; nearer: unknown[] }>
  statusLine: () => Promise<unknown>
  platform: () => Promise<string>
  branch: () => Promise<string | undefined>
  /** Whether anything but a terminal shows the session. */
  hasOtherSurfaces: () => Promise<boolean>
  /** Tells the command hooks that the mod speaks in this prompt's turn. */
  claimTurn: (prompt: string | undefined, session: string) => Promise<unknown>
  /** Has the launcher start the binary again, which speaks if the next turn is not claimed. */
  releaseTurn: () => Promise<unknown>
  /** The variables that a command hook of this plugin gets. */
  hookEnv: () => Promise<Record<string, string>>
  start: (argv: readonly string[], init: ProcessRunInit) => Promise<ProcessRunResult>
  /** Whether a row for `id` now stands in the conversation. */
  place: (id: string) => Promise<boolean>
  /** One dim line in the conversation, which the model never reads. */
  say: (text: string) => void
  debug: (text: string) => void
  redraw: () => void
  openPane: (pane: PaneOpenArgs) => Promise<{ isPlaced: boolean }>
  after: (ms: number, work: () => void) => Timer
  every: (ms: number, work: () => void) => Timer
  submitPrompt: (prompt: PromptSubmitArgs) => Promise<PromptSubmitResult>
  /** Runs one of the client's slash commands. It is refused while another is being answered. */
  runCommand: (command: string) => Promise<unknown>
}

/** What follows `/ctxview`, and perhaps a slash command of its own. */
export type Word = {
  word: string
  alias?: string
  shortcut?: { name: string; description: string }
  run: (host: Host, call: Call) => Promise<void>
}

export type Call = {
  /** What was typed after the word. */
  rest: string
  columns: number
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
