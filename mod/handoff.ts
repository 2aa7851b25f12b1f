// `/ctxview handoff` and `/ctxview fresh`.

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

/** `request` is null when the window has no room for the exchange. */
type Wording = { request: string | null; go_on: string }
type Waiting = { session: string; standing: string; path: string }

/** Runs `ctxview handoff ARGS`. */
type Handoff = <T>(args: string[], stdin?: string) => Promise<T>

/** A note from inside the sandbox is read from the transcript, which is written a little late. */
const TRANSCRIPT_LAG_MS = 1000

const NO_ROOM =
  'Asking Claude for its own words would have set off a compaction, so the note was saved from the transcript alone.'

function handoffFor(host: Host, word: string): Handoff {
  const options = { for: `/ctxview ${word}` }
  return async (args, stdin = '') =>
    JSON.parse(await run(host, ['handoff', ...args, '--format', 'json'], { ...options, stdin }))
}

/** A prompt or a command waits for the session to be idle, which it is not until ours has answered. */
function afterwards(host: Host, work: () => Promise<unknown>): void {
  host.after(0, () => {
    work().catch(error => host.say(messageOf(error).replace(/^ctxview: /, '')))
  })
}

function withWords(request: string, words: string): string {
  return [request, words].filter(Boolean).join('\n\n')
}

async function saveNote(host: Host, words: string): Promise<void> {
  const handoff = handoffFor(host, 'handoff')
  const { request } = await handoff<Wording>(['--request'])
  if (request !== null) return afterwards(host, () => ask(host, withWords(request, words)))
  await handoff(['--save'], words)
  host.say(`${NO_ROOM} Run /clear to go on from it.`)
}

async function startFresh(host: Host, words: string): Promise<void> {
  const handoff = handoffFor(host, 'fresh')
  const { request, go_on } = await handoff<Wording>(['--request', '--fresh'])
  const { id } = await host.session()
  const waiting = async () => (await handoff<{ notes: Waiting[] }>(['--list'])).notes
  const before = (await waiting()).map(({ path }) => path)

  afterwards(host, async () => {
    if (request === null) {
      await handoff(['--save'], words)
    } else if ((await ask(host, withWords(request, words))) !== 'answer') {
      return host.say('Nothing was cleared, since Claude did not finish the handoff.')
    }
    const saved = async () =>
      (await waiting()).find(it => it.session === id && !before.includes(it.path))
    const landed = () => new Promise<void>(done => host.after(TRANSCRIPT_LAG_MS, done))
    const note = (await saved()) ?? (await landed().then(saved))
    if (note === undefined) return host.say('Nothing was cleared, since no note was saved.')
    if (note.standing !== 'current') {
      return host.say('Nothing was cleared, since the work went on after the note was saved.')
    }
    await host.runCommand('clear')
    if (request === null) host.say(NO_ROOM)
    // The hook that gives the note has yet to run, and the client holds this prompt for it.
    await ask(host, go_on)
    if ((await waiting()).some(({ path }) => path === note.path)) {
      host.say(`No hook gave Claude the note; see ctxview doctor. It is at ${note.path}`)
    }
  })
}

export const handoffWords: Word[] = [
  { word: 'handoff', run: (host, { rest }) => saveNote(host, rest) },
  { word: 'fresh', run: (host, { rest }) => startFresh(host, rest) },
]
