// `/ctxview handoff`.

import type { TurnCompleteInput, TurnCompleteReason, TurnStartInput } from 'claude-code'
import { run } from './binary.ts'
import { type Host, messageOf, type Word } from './host.ts'

/** The prompt that was last submitted from here, until its turn has ended. */
let asked: { text: string; turn?: string; ended: (reason: TurnCompleteReason) => void } | undefined

export function noteTurnStart(e: TurnStartInput): void {
  if (asked && e.agentId === undefined && e.text.includes(asked.text)) asked.turn ??= e.turnId
}

export function noteTurnEnd(e: TurnCompleteInput): void {
  if (asked === undefined || asked.turn !== e.turnId) return
  asked.ended(e.reason)
  asked = undefined
}

/** Submits a prompt in the user's name, and tells how its turn ended. */
async function ask(host: Host, text: string): Promise<TurnCompleteReason> {
  const end = new Promise<TurnCompleteReason>(ended => {
    asked = { text, ended }
  })
  const { drop } = await host.submitPrompt({ text, asUser: true })
  if (drop !== undefined) throw new Error(drop)
  return end
}

async function askForHandoff(host: Host, note: string): Promise<void> {
  const request = await run(host, ['handoff', '--request'])
  const text = [request.trim(), note.trim()].filter(Boolean).join('\n\n')
  // A prompt waits for the session to be idle, which it is not until this command has answered.
  host.after(0, () => {
    ask(host, text).catch(error => host.say(messageOf(error)))
  })
}

export const handoffWords: Word[] = [
  { word: 'handoff', run: (host, { rest }) => askForHandoff(host, rest) },
]
