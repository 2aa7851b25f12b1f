// The mod's entry: the engine's events in, and the `Host` that the other files work through.
// It only listens: every event but its own commands goes on unchanged.

import type { EngineInterface, PluginOptions, Register } from 'claude-code'
import { agentMeter, drawAgentRow } from './agents.ts'
import { check, drawBand, noteReply, noteRequest, noteSessionEnd, update } from './band.ts'
import { answer, commands } from './commands.ts'
import { registerContext } from './context.ts'
import { noteTurnEnd, noteTurnStart } from './handoff.ts'
import type { Host } from './host.ts'
import { registerOutput } from './output.ts'

/** A rewind raises no event. */
const CHECK_EVERY_MS = 2000
/** The engine lands a change a moment after the event that announces it. */
const SETTLE_MS = [0, 150, 600]

/** The session's own, which outlives any one event. */
let lasting: Host | undefined
let options: PluginOptions = {}

function updateNow(): void {
  if (lasting) void update(lasting)
}

function updateAsItSettles(): void {
  for (const ms of SETTLE_MS) lasting?.after(ms, updateNow)
}

export const register: Register = (on, given) => {
  options = given

  on('session.start', async ($, e, next) => {
    const host = hostOf($)
    lasting = host
    updateAsItSettles()
    host.every(CHECK_EVERY_MS, () => void check(host))
    for (const command of commands) {
      // Another plugin may hold a short name.
      await $.command.register(command).catch(() => host.debug(`/${command.name} is taken`))
    }
    return next(e)
  })

  on('turn.step', async function* (_$, e, next) {
    if (e.agentId !== undefined) return yield* next(e)
    // The engine settles its threshold as it sends its first request.
    if (noteRequest()) updateNow()
    const result = yield* next(e)
    if (result.usage !== null) noteReply(result.usage)
    updateNow()
    return result
  })

  on('turn.start', (_$, e, next) => {
    noteTurnStart(e)
    return next(e)
  })

  on('turn.complete', (_$, e, next) => {
    noteTurnEnd(e)
    return next(e)
  })

  on('session.compact', async (_$, e, next) => {
    const result = await next(e)
    if (e.agentId === undefined) updateAsItSettles()
    return result
  }).catch((_$, e, next) => next(e))

  on('session.end', (_$, e, next) => {
    noteSessionEnd()
    if (e.reason === 'clear' || e.reason === 'resume') updateAsItSettles()
    return next(e)
  })

  on('config.set', async (_$, e, next) => {
    const result = await next(e)
    updateAsItSettles()
    return result
  }).catch((_$, e, next) => next(e))

  on(
    'command.run',
    { command: ['autocompact', 'branch', 'clear', 'compact', 'fast', 'model', 'resume'] },
    async (_$, e, next) => {
      const result = await next(e)
      updateAsItSettles()
      return result
    },
  ).catch((_$, e, next) => next(e))

  on('command.run', { command: commands.map(({ name }) => name) }, async ($, e) => {
    await answer(hostOf($), e)
    return {}
  }).catch((_$, e, next) => next(e))

  on('ui.render', { component: 'AbovePrompt' }, async ($, e, next) => {
    const kit = $.ui.resolve(e)
    const ours = drawBand(kit, e)
    const theirs = await next(e)
    return ours ? kit.Box({ flexDirection: 'column', children: [ours, theirs] }) : theirs
  })

  on('ui.render', { component: 'AgentRow' }, async ($, e, next) => {
    const [theirs, meter] = await Promise.all([next(e), agentMeter(hostOf($), e.props)])
    return drawAgentRow($.ui.resolve(e), theirs, meter)
  })

  registerOutput(on)
  registerContext(on)
}

/** `undefined` where the call fails, or the client is too old to have it. */
async function ifKnown<T>(call: () => Promise<T>): Promise<T | undefined> {
  try {
    return await call()
  } catch {
    return undefined
  }
}

function hostOf($: EngineInterface): Host {
  return {
    pluginRoot: $.plugin.root,
    options,
    session: async () => {
      const [id, root, cwd, model, { version }, info] = await Promise.all([
        $.session.id(),
        $.session.root(),
        $.session.cwd(),
        $.session.model(),
        $.session.version(),
        ifKnown(() => $.session.info()),
      ])
      const prompt = info?.promptId ?? String(await $.session.turns())
      const transcript = info?.transcriptPath || undefined
      return { id, root, cwd, prompt, model, version, transcript }
    },
    usage: args => $.session.usage(args),
    glimpse: async () => {
      const { startedAt, context } = await $.session.usage()
      return [startedAt, context, await $.session.model()]
    },
    stamp: async path => {
      const stat = await ifKnown(() => $.fs.stat(path))
      return stat && [stat.mtimeMs, stat.size]
    },
    hookEnv: async () =>
      (await ifKnown(() => $.process.hookEnv())) ?? {
        CLAUDE_CODE_SESSION_ID: await $.session.id(),
        CLAUDE_PLUGIN_ROOT: $.plugin.root,
        CLAUDE_PROJECT_DIR: await $.session.root(),
      },
    start: (argv, init) => $.process.run(argv, init),
    place: async id => (await ifKnown(() => $.ui.place({ id })))?.isPlaced === true,
    say: text => $.ui.log(text),
    debug: text => $.ui.log(text, { to: 'debug' }),
    redraw: () => $.ui.invalidate('ui.render'),
    openPane: pane => $.ui.open(pane),
    after: (ms, work) => $.clock.after(ms, work),
    every: (ms, work) => $.clock.every(ms, work),
    submitPrompt: prompt => $.prompt.submit(prompt),
    runCommand: command => $.command.run({ command }),
  }
}
