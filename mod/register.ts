// The mod's entry: the engine's events in, and the `Host` that the other files work through.
// With the options untouched it only listens, and starts no process.

import type { EngineInterface, On, PluginOptions, Register, Timer } from 'claude-code'
import { agentMeter, drawAgentRow } from './agents.ts'
import { check, drawBand, refresh, update } from './band.ts'
import { locate, lookAgain } from './binary.ts'
import { answer, commands } from './commands.ts'
import { registerContext } from './context.ts'
import { noteTurnEnd, noteTurnStart } from './handoff.ts'
import { afterTurn, SAVED_TOOLS, save } from './hooks.ts'
import { type Host, messageOf } from './host.ts'
import { hasSpoken, learnProgram, noteAgentUsage, speak } from './lines.ts'
import { forgetWorld } from './meter.ts'
import { registerOutput } from './output.ts'
import { tidy } from './reading.ts'
import {
  beginTurn,
  endSession,
  endTurn,
  isInTranscript,
  isTurnRunning,
  look,
  noteModel,
} from './requests.ts'
import { type Wants, wantsOf } from './wants.ts'

/** A rewind raises no event. */
const CHECK_EVERY_MS = 2000
/** The engine lands a change a moment after the event that announces it. */
const SETTLE_MS = [0, 150, 600]
/** While a turn runs. A reading takes the client's own thread 10 ms, so quick replies share one. */
const LOOK_EVERY_MS = 300
const TRANSCRIPT_LAG_MS = 150

/** The session's own, which outlives any one event. */
let lasting: Host | undefined
let options: PluginOptions = {}
let wants: Wants | undefined
let looking: Timer | undefined
let readingsDue = 0
const heard = new Set<'lines' | 'steps' | 'savers'>()

function updateAsItSettles(): void {
  const afresh = () => {
    forgetWorld()
    if (lasting) void update(lasting)
  }
  for (const ms of SETTLE_MS) lasting?.after(ms, afresh)
}

/** Reads again once the transcript has caught up with the engine. */
function readSoon(read: (host: Host) => Promise<void>): void {
  readingsDue += 1
  lasting?.after(TRANSCRIPT_LAG_MS, () => {
    readingsDue -= 1
    meanwhile(host => look(host).then(() => read(host)))
  })
}

async function follow(host: Host): Promise<void> {
  if (await look(host)) readSoon(update)
}

/** It leaves a new reply to `follow`, since the transcript has yet to say whose that is. */
async function checkOnTime(host: Host): Promise<void> {
  if (isTurnRunning()) await follow(host)
  if (readingsDue === 0) await check(host)
}

/** Work that no event waits for. */
function meanwhile(work: (host: Host) => Promise<unknown>): void {
  const host = lasting
  if (host) work(host).catch((error: unknown) => host.debug(messageOf(error)))
}

/**
 * Each of these costs the client something at every request, so it is there only when wanted. The
 * options are known at once, and the variables, which win, only when the session starts.
 */
function listenFor(wanted: Wants, hearsOfModels: boolean, on: On): void {
  const isNew = (name: 'lines' | 'steps' | 'savers') => !heard.has(name) && heard.add(name)
  if (wanted.lines && isNew('lines')) {
    on('classic.UserPromptSubmit', ($, e, next) =>
      wants?.lines === false ? next(e) : speak(hostOf($), e, () => next(e)),
    ).catch((_$, e, next) => next(e))
    on('classic.PostToolBatch', ($, e, next) =>
      wants?.lines === false ? next(e) : speak(hostOf($), e, () => next(e)),
    ).catch((_$, e, next) => next(e))
  }
  if ((wanted.subagents || hearsOfModels) && isNew('steps')) {
    on('turn.step', async function* (_$, e, next) {
      const result = yield* next(e)
      if (e.agentId !== undefined) noteAgentUsage(e.agentId, result.usage)
      else if (result.usage) meanwhile(host => noteModel(host, e.model).then(() => update(host)))
      return result
    })
  }
  if (wanted.savers && isNew('savers')) {
    on('tool.call', { tool: SAVED_TOOLS }, ($, e, next) =>
      wants?.savers ? save(hostOf($), e, wants.shorten, () => next(e)) : next(e),
    ).catch((_$, e, next) => next(e))
  }
}

export const register: Register = (on, given) => {
  options = given
  heard.clear()
  listenFor(wantsOf(options), false, on)

  on('session.start', async ($, e, next) => {
    const host = hostOf($)
    lasting = host
    readingsDue = 0
    meanwhile(host => host.releaseTurn())
    void update(host)
    updateAsItSettles()
    host.every(CHECK_EVERY_MS, () => meanwhile(checkOnTime))
    wants = wantsOf(options, Object.fromEntries(await host.variables()))
    try {
      listenFor(wants, !(await isInTranscript(host)), on)
    } catch (error) {
      // Client 2.1.296 takes no hook this late.
      host.debug(messageOf(error))
    }
    if (wants.binary) await locate(host, wants.binary)
    if (wants.warnings) meanwhile(learnProgram)
    for (const command of commands) {
      // Another plugin may hold a short name.
      await $.command.register(command).catch(() => host.debug(`/${command.name} is taken`))
    }
    return next(e)
  })

  on('turn.start', async ($, e, next) => {
    noteTurnStart(e)
    if (e.agentId === undefined) {
      beginTurn()
      // Before a quick reply can come. A change of mode raises no event, and may be one of model.
      const host = hostOf($)
      await Promise.allSettled([look(host), update(host)])
      looking ??= lasting?.every(LOOK_EVERY_MS, () => meanwhile(follow))
      meanwhile(lookAgain)
    }
    return next(e)
  })

  on('turn.complete', (_$, e, next) => {
    noteTurnEnd(e)
    if (e.agentId !== undefined) {
      noteAgentUsage(e.agentId, null)
      return next(e)
    }
    endTurn(e.usage)
    if (hasSpoken()) meanwhile(host => host.releaseTurn())
    looking?.cancel()
    looking = undefined
    readSoon(refresh)
    lasting?.after(2 * LOOK_EVERY_MS, () => meanwhile(follow))
    forgetWorld()
    meanwhile(async host => {
      await look(host)
      await update(host)
      if (wants?.nudge) await afterTurn(host)
      if (wants?.lines && e.usage && !hasSpoken()) await locate(host, 'telling Claude, here,')
    })
    return next(e)
  })

  on('session.compact', async (_$, e, next) => {
    const result = await next(e)
    if (e.agentId === undefined) updateAsItSettles()
    return result
  }).catch((_$, e, next) => next(e))

  on('session.end', async ($, e, next) => {
    endSession()
    await tidy(hostOf($), e.sessionId).catch(() => undefined)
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
    model: () => $.session.model(),
    keepsNoHistory: async () => Boolean(await $.env.get('CLAUDE_CODE_SKIP_PROMPT_HISTORY')),
    transcript: async () => (await ifKnown(() => $.session.info()))?.transcriptPath || undefined,
    usage: args => $.session.usage(args),
    glimpse: async () => {
      const { startedAt, context, cost } = await $.session.usage()
      return [startedAt, context, cost, await $.session.model()]
    },
    stamp: async path => {
      const stat = await ifKnown(() => $.fs.stat(path))
      return stat && [stat.mtimeMs, stat.size]
    },
    size: async path => (await ifKnown(() => $.fs.stat(path)))?.size ?? 0,
    read: path => ifKnown(() => $.fs.read(path)),
    readPart: (path, offset, length) => ifKnown(() => $.fs.read(path, { offset, length })),
    write: (path, text) => $.fs.write(path, text),
    remove: path => $.fs.remove(path),
    instantiate: async () =>
      (await WebAssembly.instantiate(await $.wasm.compile('./meter.wasm'))).exports,
    variables: () => variablesOf($),
    settings: async () => {
      const sources = ['user', 'policy', 'flag', 'local', 'project'] as const
      const [user, ...nearer] = await Promise.all(
        sources.map(source => $.settings.read({ source })),
      )
      return { user, nearer }
    },
    statusLine: () => ifKnown(() => $.settings.read({ key: 'statusLine' })),
    platform: async () =>
      (await ifKnown(() => $.session.info()))?.platform ??
      ((await $.env.get('OS')) === 'Windows_NT' ? 'windows' : 'linux'),
    branch: async () => {
      const copy = await $.vcs.detect({ path: await $.session.cwd() })
      return copy?.branch ?? copy?.revision?.slice(0, 7)
    },
    hasOtherSurfaces: async () => (await $.session.surfaces()).some(it => it !== 'terminal'),
    claimTurn: (prompt, session) =>
      Promise.all([
        $.env.set('CTXVIEW_MOD_TURN', prompt),
        $.env.set('CTXVIEW_MOD_SESSION', session),
      ]),
    releaseTurn: () => $.env.set('CTXVIEW_MOD_SESSION', undefined),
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

/** The engine gives a variable only to a call that spells its name out. A test holds this list. */
async function variablesOf($: EngineInterface): Promise<[string, string][]> {
  const asked = {
    CLAUDE_PID: ifKnown(() => $.process.hookEnv()).then(env => env?.CLAUDE_PID),
    HOME: $.env.get('HOME'),
    USERPROFILE: $.env.get('USERPROFILE'),
    OS: $.env.get('OS'),
    XDG_STATE_HOME: $.env.get('XDG_STATE_HOME'),
    LOCALAPPDATA: $.env.get('LOCALAPPDATA'),
    CLAUDE_CONFIG_DIR: $.env.get('CLAUDE_CONFIG_DIR'),
    TERM: $.env.get('TERM'),
    TERM_PROGRAM: $.env.get('TERM_PROGRAM'),
    WT_SESSION: $.env.get('WT_SESSION'),
    ConEmuTask: $.env.get('ConEmuTask'),
    LC_ALL: $.env.get('LC_ALL'),
    LC_CTYPE: $.env.get('LC_CTYPE'),
    LANG: $.env.get('LANG'),
    ANTHROPIC_MODEL: $.env.get('ANTHROPIC_MODEL'),
    ANTHROPIC_DEFAULT_MODEL: $.env.get('ANTHROPIC_DEFAULT_MODEL'),
    ANTHROPIC_DEFAULT_OPUS_MODEL: $.env.get('ANTHROPIC_DEFAULT_OPUS_MODEL'),
    ANTHROPIC_DEFAULT_SONNET_MODEL: $.env.get('ANTHROPIC_DEFAULT_SONNET_MODEL'),
    ANTHROPIC_DEFAULT_HAIKU_MODEL: $.env.get('ANTHROPIC_DEFAULT_HAIKU_MODEL'),
    ANTHROPIC_DEFAULT_FABLE_MODEL: $.env.get('ANTHROPIC_DEFAULT_FABLE_MODEL'),
    CLAUDE_CODE_USE_BEDROCK: $.env.get('CLAUDE_CODE_USE_BEDROCK'),
    CLAUDE_CODE_USE_VERTEX: $.env.get('CLAUDE_CODE_USE_VERTEX'),
    CLAUDE_CODE_USE_FOUNDRY: $.env.get('CLAUDE_CODE_USE_FOUNDRY'),
    CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: $.env.get('CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP'),
    DISABLE_COMPACT: $.env.get('DISABLE_COMPACT'),
    DISABLE_AUTO_COMPACT: $.env.get('DISABLE_AUTO_COMPACT'),
    CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
    CLAUDE_CODE_AUTO_COMPACT_WINDOW: $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW'),
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: $.env.get('CLAUDE_CODE_MAX_CONTEXT_TOKENS'),
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: $.env.get('CLAUDE_CODE_MAX_OUTPUT_TOKENS'),
    CLAUDE_CODE_DISABLE_1M_CONTEXT: $.env.get('CLAUDE_CODE_DISABLE_1M_CONTEXT'),
    CLAUDE_CODE_DISABLE_UNKNOWN_MODEL_WINDOW_ENFORCEMENT: $.env.get(
      'CLAUDE_CODE_DISABLE_UNKNOWN_MODEL_WINDOW_ENFORCEMENT',
    ),
    CTXVIEW_BIN: $.env.get('CTXVIEW_BIN'),
    CTXVIEW_DISABLE: $.env.get('CTXVIEW_DISABLE'),
    CTXVIEW_PRICES: $.env.get('CTXVIEW_PRICES'),
    CTXVIEW_STATE_DIR: $.env.get('CTXVIEW_STATE_DIR'),
    CTXVIEW_PLACEMENT: $.env.get('CTXVIEW_PLACEMENT'),
    CTXVIEW_SPAN: $.env.get('CTXVIEW_SPAN'),
    CTXVIEW_GLYPHS: $.env.get('CTXVIEW_GLYPHS'),
    CTXVIEW_SEGMENTS: $.env.get('CTXVIEW_SEGMENTS'),
    CTXVIEW_AWARENESS: $.env.get('CTXVIEW_AWARENESS'),
    CTXVIEW_AWARENESS_FROM: $.env.get('CTXVIEW_AWARENESS_FROM'),
    CTXVIEW_AWARENESS_WITHIN: $.env.get('CTXVIEW_AWARENESS_WITHIN'),
    CTXVIEW_AWARENESS_STEP: $.env.get('CTXVIEW_AWARENESS_STEP'),
    CTXVIEW_AWARENESS_AT: $.env.get('CTXVIEW_AWARENESS_AT'),
    CTXVIEW_AWARENESS_SUBAGENTS: $.env.get('CTXVIEW_AWARENESS_SUBAGENTS'),
    CTXVIEW_WARNINGS: $.env.get('CTXVIEW_WARNINGS'),
    CTXVIEW_WARNING_AT: $.env.get('CTXVIEW_WARNING_AT'),
    CTXVIEW_CRITICAL_AT: $.env.get('CTXVIEW_CRITICAL_AT'),
    CTXVIEW_WARNING_EVERY: $.env.get('CTXVIEW_WARNING_EVERY'),
    CTXVIEW_NUDGE: $.env.get('CTXVIEW_NUDGE'),
    CTXVIEW_NUDGE_FROM: $.env.get('CTXVIEW_NUDGE_FROM'),
    CTXVIEW_NUDGE_EVERY: $.env.get('CTXVIEW_NUDGE_EVERY'),
    CTXVIEW_NUDGE_ON: $.env.get('CTXVIEW_NUDGE_ON'),
    CTXVIEW_CARRY_OVER: $.env.get('CTXVIEW_CARRY_OVER'),
    CTXVIEW_SAVERS: $.env.get('CTXVIEW_SAVERS'),
    CTXVIEW_REPO_MAP: $.env.get('CTXVIEW_REPO_MAP'),
  }
  const values = await Promise.all(Object.values(asked))
  return Object.keys(asked).flatMap((name, at) => (values[at] ? [[name, values[at]]] : []))
}
