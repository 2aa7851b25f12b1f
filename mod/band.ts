// The row above the prompt: when it is read again, and how it is drawn.

import type { RenderElement, RenderInput } from 'claude-code'
import { awaitedBinary, binaryNotice, NoBinary } from './binary.ts'
import { essence, figuresOf } from './figures.ts'
import { type Host, messageOf } from './host.ts'
import { forgetWorld } from './meter.ts'
import { type Band, bandOf } from './reading.ts'
import { drawLine, type Kit } from './spans.ts'

/** The prompt's text starts after `❯ `. */
const INDENT = 2
/** After so many, a failing reading is left alone until a figure moves. */
const RETRIES = 3

let last: { band: Band; session: string; asked: string } | undefined
let glimpsed: { engine: string; around: string } | undefined
let failures = 0
let queue: Promise<void> = Promise.resolve()

/** Takes a reading, which the binary's other commands then have too. */
export function refresh(host: Host): Promise<void> {
  return inTurn(host, () => read(host, true))
}

/** The same, but only if the figures have moved since the last. */
export function update(host: Host): Promise<void> {
  return inTurn(host, () => read(host, false))
}

/** Cheap enough for a timer: asks for the engine's breakdown only if something has moved. */
export function check(host: Host): Promise<void> {
  return inTurn(host, async () => {
    const isStale = Date.now() >= (last?.band.staleAt ?? Number.POSITIVE_INFINITY)
    const isRetry = failures > 0 && failures <= RETRIES
    const [now, hasArrived] = await Promise.all([glimpse(host), awaitedBinary(host)])
    const hasMoved = now.engine !== glimpsed?.engine || now.around !== glimpsed.around
    if (isStale || isRetry || hasArrived || hasMoved) await read(host, isStale)
  })
}

/** One at a time, so that an older reading never lands on a newer one. */
function inTurn(host: Host, work: () => Promise<void>): Promise<void> {
  queue = queue.then(work).catch((error: unknown) => {
    if (error instanceof NoBinary) return
    failures += 1
    host.debug(`band: ${messageOf(error)}`)
  })
  return queue
}

async function read(host: Host, isForced: boolean): Promise<void> {
  // Taken at every reading: a rewind may undo a request that no check has seen.
  const now = await glimpse(host)
  if (glimpsed !== undefined && now.around !== glimpsed.around) forgetWorld()
  glimpsed = now
  const figures = await figuresOf(host)
  // A failure keeps the last reading, but not one of another conversation.
  if (last !== undefined && last.session !== figures.session.id) {
    last = undefined
    host.redraw()
  }
  const asked = JSON.stringify([essence(figures), now.around])
  if (!isForced && failures === 0 && asked === last?.asked) return
  if (last) last.band.staleAt = undefined
  const [before, band] = [last?.band, await bandOf(host, figures)]
  last = { band, session: figures.session.id, asked }
  failures = 0
  if (before === undefined || drawn(before) !== drawn(band) || (await host.hasOtherSurfaces())) {
    host.redraw()
  }
}

/** What a terminal shows of a band. */
function drawn({ isHidden, isOnTerminal, layouts }: Band): string {
  return JSON.stringify([isHidden, isOnTerminal && layouts[0]])
}

async function glimpse(host: Host): Promise<{ engine: string; around: string }> {
  const [engine, ...around] = await Promise.all([
    host.glimpse(),
    host.statusLine(),
    last?.band.showsBranch && host.branch(),
    ...(last?.band.watch ?? []).map(host.stamp),
  ])
  return { engine: JSON.stringify(engine), around: JSON.stringify(around.filter(Boolean)) }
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
  const notice = binaryNotice()
  const children = [
    ...(row ? [drawLine(kit, row.spans)] : []),
    ...(notice ? [kit.Text({ dimColor: true, children: notice })] : []),
  ]
  if (children.length === 0) return undefined
  return kit.Box({ flexDirection: 'column', paddingLeft: INDENT, children })
}
