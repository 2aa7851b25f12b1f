// A command's output. An answer's `text` would enter the next request, so it is drawn instead.

import type { On } from 'claude-code'
import type { Host } from './host.ts'
import { drawLines, type Line } from './spans.ts'

/** What the client's margins take of the terminal's width. */
export const MARGINS = 6

const placed = new Map<string, readonly Line[]>()

/** Puts lines in the conversation, for the user alone. False where the client cannot. */
export async function place(host: Host, lines: readonly Line[]): Promise<boolean> {
  const id = `output-${crypto.randomUUID()}`
  placed.set(id, lines)
  const isPlaced = await host.place(id)
  if (!isPlaced) placed.delete(id)
  return isPlaced
}

export function registerOutput(on: On): void {
  on('ui.render', { component: 'Placed', props: { plugin: 'ctxview' } }, ($, e, next) => {
    const lines = placed.get(e.props.id)
    if (lines === undefined) return next(e)
    const kit = $.ui.resolve(e)
    return kit.Box({ paddingLeft: 2, children: drawLines(kit, lines) })
  })
}
