// A small meter at the end of each subagent's row.

import type { RenderElement, RenderPropsOf } from 'claude-code'
import { isHidden } from './band.ts'
import { run } from './binary.ts'
import { type Host, messageOf } from './host.ts'
import { meterOf } from './meter.ts'
import { FOR_THE_ROW } from './reading.ts'
import { drawLine, type Kit, type Line } from './spans.ts'

/** Below this, the meter would crowd out what the agent is doing. */
const NARROWEST_ROW = 70

/** The engine asks for every row at each redraw, so only a new figure is worked out. */
const meters = new Map<string, { asked: string; line: Promise<Line> }>()

export async function agentMeter(host: Host, row: RenderPropsOf['AgentRow']): Promise<Line> {
  for (const id of meters.keys()) {
    if (!row.rowIds.includes(id)) meters.delete(id)
  }
  const { id, model, tokenCount, contextWindowSize, columns = NARROWEST_ROW } = row
  if (isHidden() || !tokenCount || !contextWindowSize || columns < NARROWEST_ROW) return []

  const figures = { id, model, tokenCount, contextWindowSize }
  const asked = JSON.stringify(figures)
  const before = meters.get(id)
  if (before?.asked === asked) return before.line
  const line = host
    .session()
    .then(async (session): Promise<Line> => {
      const meter = await meterOf(host, session.id)
      if (meter) return meter.ask('agent', { ...figures, session })
      const stdin = JSON.stringify({ ...figures, session, options: host.options })
      const init = { stdin, timeoutMs: 10_000, for: FOR_THE_ROW }
      return JSON.parse(await run(host, ['band', '--agent'], init))
    })
    .catch((error: unknown) => {
      host.debug(`agent row: ${messageOf(error)}`)
      return before?.line ?? []
    })
  meters.set(id, { asked, line })
  return line
}

export function drawAgentRow(kit: Kit, theirs: RenderElement, meter: Line): RenderElement {
  if (meter.length === 0) return theirs
  const ours = kit.Box({ flexShrink: 0, paddingLeft: 2, children: drawLine(kit, meter) })
  return kit.Box({ children: [theirs, ours] })
}
