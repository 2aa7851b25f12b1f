// The engine's figures, with what the mod has seen of the requests behind them.

import type { ModelUsage, SessionUsage } from 'claude-code'
import type { Host, Session } from './host.ts'

export type Figures = { session: Session; usage: SessionUsage; requests: typeof requests }

const requests = {
  hasSent: false,
  replies: 0,
  lacksUsage: false,
  /** The fallback model, if it gave the last reply. The engine's figures stay the first model's. */
  standIn: undefined as { model: string; isOver: boolean } | undefined,
}
/** The client keeps to a fallback until the turn ends. */
let hasFallenBack = false

export function noteFallback(): void {
  hasFallenBack = true
}

export function noteTurnOver(): void {
  hasFallenBack = false
  if (requests.standIn) requests.standIn.isOver = true
}

export function noteReply(model: string | undefined): void {
  requests.standIn = hasFallenBack && model ? { model, isOver: false } : undefined
  requests.hasSent = true
  requests.replies += 1
}

/** The engine tells replies without usage from no reply at all only at a turn's end. */
export function noteUsage(usage: ModelUsage): void {
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens } = usage
  requests.lacksUsage = !(input_tokens || cache_creation_input_tokens || cache_read_input_tokens)
}

export function noteSessionEnd(): void {
  Object.assign(requests, { replies: 0, lacksUsage: false, standIn: undefined })
}

export async function figuresOf(host: Host): Promise<Figures> {
  const [session, usage] = await Promise.all([host.session(), host.usage({ breakdown: 'summary' })])
  // The grid is most of the answer, and of no use here.
  if (usage.context.breakdown) {
    const breakdown = { ...usage.context.breakdown, gridRows: [] }
    return { session, usage: { ...usage, context: { ...usage.context, breakdown } }, requests }
  }
  return { session, usage, requests }
}

/**
 * All that moves the row. It leaves out the estimate beside a real count: that changes during a
 * compaction, and would send the count from before it as news.
 */
export function essence({ session, usage }: Figures): unknown {
  const { context, cost, rateLimits, promptCache } = usage
  const { apiUsage, totalTokens, autoCompactThreshold, autocompactSource } = context.breakdown ?? {}
  const compaction = [context.window, autoCompactThreshold, autocompactSource]
  const counted = apiUsage ? [apiUsage, cost, promptCache] : totalTokens
  return [session.id, session.model, session.cwd, counted, compaction, rateLimits, requests]
}
