// What the mod knows of the main thread's requests, beyond the engine's figures.
//
// A hook on each request slows it. So the mod looks at the engine's figures while a turn runs, and
// reads in the transcript which model has answered.

import type { ModelUsage, SessionUsage } from 'claude-code'
import type { Host } from './host.ts'

/** The first client whose transcript is known to name the model that each request asked for. */
const NAMES_THE_MODEL = '2.1.358'
/** The most that the engine reads at once. */
const PIECE = 4 << 20

type StandIn = { model: string; isOver: boolean; isOfSkill: boolean }

export const requests = {
  hasSent: false,
  /** Replies that come between two looks count as one. */
  replies: 0,
  lacksUsage: false,
  /** A fallback's model, a skill's or plan mode's. The engine's figures stay the session's. */
  standIn: undefined as StandIn | undefined,
}

/** The last turn, with the engine's count and the bytes of the transcript that have been read. */
let turn: { isRunning: boolean; count?: string; read?: number } | undefined
/** `requests` as the last look left it. */
let looked = JSON.stringify(requests)

export function isTurnRunning(): boolean {
  return turn?.isRunning ?? false
}

export function beginTurn(): void {
  turn = { isRunning: true }
}

/** The engine tells replies without usage from no reply at all only here. */
export function endTurn(usage: ModelUsage | null | undefined): void {
  if (usage) {
    const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens } = usage
    requests.lacksUsage = !(input_tokens || cache_creation_input_tokens || cache_read_input_tokens)
    if (requests.replies === 0 || requests.standIn?.isOver) noteReply()
  }
  if (turn) turn.isRunning = false
  if (requests.standIn) requests.standIn.isOver = true
}

export function endSession(): void {
  turn = undefined
  Object.assign(requests, { replies: 0, lacksUsage: false, standIn: undefined })
}

function noteReply(): void {
  if (requests.standIn?.isOver) requests.standIn = undefined
  requests.hasSent = true
  requests.replies += 1
}

/** The model that a request of the last turn asked for. Only the transcript tells a skill's. */
export async function noteModel(host: Host, model: string, isOfSkill?: boolean): Promise<void> {
  const isAnother = model !== (await host.model())
  const { standIn } = requests
  isOfSkill ??= standIn?.model === model && standIn.isOfSkill && !standIn.isOver
  requests.standIn = isAnother ? { model, isOver: !isTurnRunning(), isOfSkill } : undefined
}

/** While a turn runs, a count that has moved is that of a reply. */
export function noteCount({ context, promptCache }: SessionUsage): void {
  if (!turn?.isRunning) return
  const [before, count] = [turn.count, `${context.tokens} ${promptCache?.expiresAt}`]
  turn.count = count
  if (before !== undefined && before !== count && context.tokens !== undefined) noteReply()
}

/** Whether there is news, whoever has noted it. A turn's first look shows where it starts from. */
export async function look(host: Host): Promise<boolean> {
  await Promise.all([host.usage().then(noteCount), readOn(host)])
  const before = looked
  looked = JSON.stringify(requests)
  return looked !== before
}

/** Whether `look` will learn which model answers. Where it will not, a hook has to tell. */
export async function isInTranscript(host: Host): Promise<boolean> {
  const [{ version, transcript }, keepsNone] = await Promise.all([
    host.session(),
    host.keepsNoHistory(),
  ])
  const isRecent = version.localeCompare(NAMES_THE_MODEL, 'en', { numeric: true }) >= 0
  return isRecent && transcript !== undefined && !keepsNone
}

async function readOn(host: Host): Promise<void> {
  const [ours, path] = [turn, await host.transcript()]
  if (ours === undefined || path === undefined) return
  const size = await host.size(path)
  const from = ours.read ?? size
  ours.read = size
  for (let end = size; end > from; end -= PIECE) {
    const start = Math.max(from, end - PIECE)
    const text = (await host.readPart(path, start, end - start)) ?? ''
    // A line that is half written is read again.
    if (end === size && !text.endsWith('\n')) ours.read = from
    const asked = text.split('\n').map(askedOf).findLast(Boolean)
    if (asked) return turn === ours ? noteModel(host, asked.model, asked.isOfSkill) : undefined
  }
}

function askedOf(line: string): { model: string; isOfSkill: boolean } | undefined {
  if (!line.includes('"requestedModel"')) return undefined
  try {
    const { type, isSidechain, requestedModel, attributionSkill, inPlaceOfModel } = JSON.parse(line)
    if (type !== 'assistant' || isSidechain || !requestedModel) return undefined
    return { model: requestedModel, isOfSkill: Boolean(attributionSkill && inPlaceOfModel) }
  } catch {
    return undefined
  }
}
