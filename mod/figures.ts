// The engine's figures, with what the mod has seen of the requests behind them.

import type { SessionUsage } from 'claude-code'
import type { Host, Session } from './host.ts'
import { noteCount, requests } from './requests.ts'

export type Figures = { session: Session; usage: SessionUsage; requests: typeof requests }

/** Most of the engine's answer, and of no use here. The meter takes a millisecond a kilobyte. */
const UNUSED = {
  gridRows: [],
  memoryFiles: [],
  mcpTools: [],
  agents: [],
  skills: undefined,
  slashCommands: undefined,
  messageBreakdown: undefined,
}

export async function figuresOf(host: Host, { withCategories = true } = {}): Promise<Figures> {
  const [session, usage] = await Promise.all([host.session(), host.usage({ breakdown: 'summary' })])
  noteCount(usage)
  // A copy, since the turn may end before these figures are read.
  const seen = { ...requests, standIn: requests.standIn && { ...requests.standIn } }
  if (usage.context.breakdown) {
    const categories = withCategories ? usage.context.breakdown.categories : []
    const breakdown = { ...usage.context.breakdown, ...UNUSED, categories }
    const context = { ...usage.context, breakdown }
    return { session, usage: { ...usage, context }, requests: seen }
  }
  return { session, usage, requests: seen }
}

/**
 * All that moves the row. It leaves out the estimate beside a real count: that changes during a
 * compaction, and would send the count from before it as news.
 */
export function essence({ session, usage, requests }: Figures): unknown {
  const { context, cost, rateLimits, promptCache } = usage
  const { apiUsage, totalTokens, autoCompactThreshold, autocompactSource } = context.breakdown ?? {}
  const compaction = [context.window, autoCompactThreshold, autocompactSource]
  const counted = apiUsage ? [apiUsage, cost, promptCache] : totalTokens
  return [session.id, session.model, session.cwd, counted, compaction, rateLimits, requests]
}
