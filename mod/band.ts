// The row above the prompt: the engine's figures go to the binary, and its spans are drawn.

import type { ModelUsage, RenderElement, RenderInput, SessionUsage } from 'claude-code'
import { locate, run } from './binary.ts'
import { type Host, messageOf, type Session } from './host.ts'
import { drawLine, type Kit, type Line } from './spans.ts'

/** What `ctxview band` prints. */
type Band = {
  isHidden: boolean
  /** The row at each width that it can take, widest first. None if the band has no row. */
  layouts: { width: number; spans: Line }[]
  /** False where the status line has the row, which only a terminal draws. */
  isOnTerminal: boolean
  /** Files that the row depends on. */
  watch: string[]
  /** When the row goes out of date by itself, in milliseconds since 1970. */
  staleAt?: number
}

/** The prompt's text starts after `❯ `. */
const INDENT = 2
/** After so many, a failing binary is left alone until a figure moves. */
const RETRIES = 3

const requests = { hasSent: false, replies: 0, lacksUsage: false }
let last: { band: Band; session: string; asked: string } | undefined
let notice: string | undefined
let isBuilding = false
let glimpsed: string | undefined
let failures = 0
let queue: Promise<void> = Promise.resolve()

/** Returns whether this is the process's first. */
export function noteRequest(): boolean {
  const isFirst = !requests.hasSent
  requests.hasSent = true
  return isFirst
}

/** The engine tells a reply without usage from no reply at all only here. */
export function noteReply(usage: ModelUsage): void {
  requests.replies += 1
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens } = usage
  requests.lacksUsage = !(input_tokens || cache_creation_input_tokens || cache_read_input_tokens)
}

export function noteSessionEnd(): void {
  Object.assign(requests, { replies: 0, lacksUsage: false })
}

/** Hands the engine's figures to the binary, which also keeps them for its other commands. */
export function refresh(host: Host): Promise<void> {
  return inTurn(host, () => read(host, true))
}

/** The same, but starts no process if the figures are those that the binary has seen. */
export function update(host: Host): Promise<void> {
  return inTurn(host, () => read(host, false))
}

/** Cheap enough for a timer: asks for the engine's breakdown only if something has moved. */
export function check(host: Host): Promise<void> {
  return inTurn(host, async () => {
    const isStale = Date.now() >= (last?.band.staleAt ?? Number.POSITIVE_INFINITY)
    const isRetry = failures > 0 && failures <= RETRIES
    if (isStale || isRetry || isBuilding || glimpsed !== JSON.stringify(await glimpse(host))) {
      await read(host, isStale)
    }
  })
}

/** One at a time, so that an older reading never lands on a newer one. */
function inTurn(host: Host, work: () => Promise<void>): Promise<void> {
  queue = queue.then(work).catch((error: unknown) => {
    failures += 1
    host.debug(`band: ${messageOf(error)}`)
  })
  return queue
}

async function read(host: Host, isForced: boolean): Promise<void> {
  // Taken at every reading: a rewind may undo a request that no check has seen.
  const [engine, stamps] = await glimpse(host)
  glimpsed = JSON.stringify([engine, stamps])
  const [location, session] = await Promise.all([locate(host), host.session()])
  // A failure keeps the last reading, but not one of another conversation.
  const isOutdated = last !== undefined && last.session !== session.id
  if (isOutdated) last = undefined
  if (isOutdated || notice !== location.notice) host.redraw()
  ;({ notice, isBuilding } = location)
  if (location.path === undefined) {
    failures = 0
    return
  }

  const usage = await host.usage({ breakdown: 'summary' })
  const asked = JSON.stringify([essence(session, usage), requests, stamps])
  if (!isForced && failures === 0 && asked === last?.asked) return
  if (last) last.band.staleAt = undefined
  const stdin = JSON.stringify(
    { session, usage, requests, options: host.options },
    (key, value: unknown) => (key === 'gridRows' ? undefined : value),
  )
  const band: Band = JSON.parse(await run(host, ['band'], { stdin, timeoutMs: 10_000 }))
  last = { band, session: session.id, asked }
  failures = 0
  host.redraw()
}

/**
 * All that moves the row. It leaves out the estimate beside a real count: that changes during a
 * compaction, and would send the count from before it as news.
 */
function essence(session: Session, { context, cost, rateLimits }: SessionUsage): unknown {
  const { apiUsage, totalTokens, autoCompactThreshold, autocompactSource } = context.breakdown ?? {}
  const compaction = [context.window, autoCompactThreshold, autocompactSource]
  return [
    session.id,
    session.model,
    session.cwd,
    apiUsage ?? totalTokens,
    compaction,
    apiUsage && cost,
    rateLimits,
  ]
}

function glimpse(host: Host): Promise<[unknown, unknown[]]> {
  return Promise.all([host.glimpse(), Promise.all((last?.band.watch ?? []).map(host.stamp))])
}

export function isHidden(): boolean {
  return last?.band.isHidden ?? false
}

/** Our lines of the band, if there are any. */
export function drawBand(kit: Kit, e: RenderInput<'AbovePrompt'>): RenderElement | undefined {
  if (e.props.hasSurvey) return undefined
  const isHere = e.surface !== 'terminal' || last?.band.isOnTerminal
  const layouts = (isHere && last?.band.layouts) || []
  const row = layouts.find(({ width }) => width <= e.props.bodyColumns - INDENT) ?? layouts.at(-1)
  const children = [
    ...(row ? [drawLine(kit, row.spans)] : []),
    ...(notice ? [kit.Text({ dimColor: true, children: notice })] : []),
  ]
  if (children.length === 0) return undefined
  return kit.Box({ flexDirection: 'column', paddingLeft: INDENT, children })
}
