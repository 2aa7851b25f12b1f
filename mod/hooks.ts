// The binary's hooks that hooks.json leaves out, since they are wanted only under an option.

import type { ToolCallInput, ToolCallResult } from 'claude-code'
import { knownBinary, run } from './binary.ts'
import { type Host, messageOf } from './host.ts'

type Reply = {
  systemMessage?: string
  hookSpecificOutput?: { additionalContext?: string; updatedToolOutput?: unknown }
}

export const SAVED_TOOLS = /^(Bash|PowerShell|Read|Grep)$/

async function hook(host: Host, name: string, fields: object): Promise<Reply> {
  if (knownBinary() === undefined) return {}
  try {
    const { id, transcript, cwd } = await host.session()
    const stdin = JSON.stringify({ session_id: id, transcript_path: transcript, cwd, ...fields })
    // Options from `claude --settings` reach the binary in no other way.
    const env = {
      CLAUDE_PLUGIN_OPTION_SAVERS: String(host.options.savers),
      CLAUDE_PLUGIN_OPTION_NUDGE: String(host.options.nudge),
    }
    return JSON.parse((await run(host, ['hook', name], { stdin, env, timeoutMs: 10_000 })) || '{}')
  } catch (error) {
    host.debug(`${name}: ${messageOf(error)}`)
    return {}
  }
}

/** The savers' advice before a call, and its output shortened. */
export async function save(
  host: Host,
  e: ToolCallInput,
  shortens: boolean,
  beneath: () => Promise<ToolCallResult>,
): Promise<ToolCallResult> {
  const { tool, tool_use_id, agentId, ...tool_input } = e
  const call = { tool_name: tool, tool_use_id, agent_id: agentId, tool_input }
  const advice = (await hook(host, 'pre-tool-use', call)).hookSpecificOutput?.additionalContext
  const done = await beneath()
  if (done.deny !== undefined) return done
  const context = [...(done.context ?? []), ...(advice ? [advice] : [])]
  if (shortens && !done.isError && /Bash|PowerShell/.test(tool)) {
    const reply = await hook(host, 'shorten', { ...call, tool_response: done.result })
    const result = reply.hookSpecificOutput?.updatedToolOutput
    if (result) return { result, context }
  }
  return advice ? { ...done, context } : done
}

/** Tells the user if the turn that has just ended passed a rung of the nudge. */
export async function afterTurn(host: Host): Promise<void> {
  const notice = (await hook(host, 'stop', {})).systemMessage
  // The client puts the plugin's name before the line.
  if (notice) host.say(notice.replace(/^ctxview: /, ''))
}
