// The awareness line and the warnings, worked out in the mod.
//
// The command hooks run beneath these. They speak where the mod cannot, and are told when it does.

import type { ClassicEventOf, ClassicResult, TurnUsage } from 'claude-code'
import { locate, run } from './binary.ts'
import { figuresOf } from './figures.ts'
import { type Host, messageOf } from './host.ts'
import { meterOf } from './meter.ts'
import { isTurnRunning, noteModel } from './requests.ts'

type Event = ClassicEventOf['classic.UserPromptSubmit' | 'classic.PostToolBatch']

/** A binary from before the mod spoke does not know to be silent. */
const OF_A_HOOK = /^ctxview: (your context|warning:|critical:) .*\n?/

const agents = new Map<string, TurnUsage>()
let claimed: string | undefined
let program: string | undefined
/** The turn and the model of the last full reading after a tool call. */
let readFor: string | undefined

export function noteAgentUsage(id: string, usage: TurnUsage | null): void {
  if (usage === null) agents.delete(id)
  else agents.set(id, usage)
}

/** Whether any of the client's hook events has come here. Some accounts keep them from mods. */
export function hasSpoken(): boolean {
  return claimed !== undefined
}

/** The critical warning names the command that saves a note, if there is a binary. */
export async function learnProgram(host: Host): Promise<void> {
  if (await locate(host)) program = (await run(host, ['band', '--program'])).trim()
}

export async function speak<R extends ClassicResult>(
  host: Host,
  e: Event,
  beneath: () => Promise<R>,
): Promise<R> {
  const meter = await meterOf(host, e.session_id)
  if (meter === undefined) return beneath()
  if (claimed !== e.prompt_id) {
    claimed = e.prompt_id
    await host.claimTurn(claimed, e.session_id)
  }
  const line = async () => {
    const question = { payload: e, isBusy: isTurnRunning(), program }
    if (e.agent_id === undefined) {
      if (e.hook_event_name === 'PostToolBatch') {
        const now = `${e.prompt_id} ${e.model}`
        const held = now === readFor ? (await host.usage()).context.tokens : undefined
        if (held && meter.ask<boolean>('silence', { ...question, held })) return null
        readFor = now
        // After a quick call the transcript is behind, and the payload is not.
        if (e.model) await noteModel(host, e.model)
      }
      const figures = await figuresOf(host, { withCategories: false })
      return meter.ask<string | null>('line', { ...question, figures })
    }
    const lastUsage = agents.get(e.agent_id)
    if (lastUsage === undefined || e.hook_event_name !== 'PostToolBatch') return null
    const [session, contextWindowSize] = [
      await host.session(),
      e.context_window?.context_window_size,
    ]
    const agent = { session, id: e.agent_id, model: e.model, contextWindowSize, lastUsage }
    return meter.ask<string | null>('line', { ...question, agent })
  }
  const [ours, result] = await Promise.all([
    line().catch((error: unknown) => host.debug(`line: ${messageOf(error)}`)),
    beneath(),
  ])
  const theirs = (result.additionalContext ?? []).map(text => text.replace(OF_A_HOOK, ''))
  const additionalContext = [ours ?? '', ...theirs].filter(Boolean)
  return additionalContext.length > 0 || result.additionalContext
    ? { ...result, additionalContext }
    : result
}
