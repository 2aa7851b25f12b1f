// An engine without WebAssembly and a binary for the mod to talk to, both in memory.

import type { On, RenderPropsOf, RenderSurface } from 'claude-code'
import { type Engine, mock } from 'claude-code/testing'

export const WIDE = 'the wide row'
export const NARROW = 'narrow'
export const OTHER_MOD = 'another mod'

export function world(on: On) {
  const it = {
    clock: mock.clock(on),
    session: 'first',
    held: 84_100,
    estimate: 84_100,
    stamp: 1,
    launcher: '/bin/ctxview\n\n\n',
    /** Programs that cannot be started. */
    missing: [] as string[],
    isHidden: false,
    isOnTerminal: true,
    fails: false,
    /** The arguments of each process started. */
    started: [] as string[],
    breakdowns: 0,
    said: [] as string[],
    debugged: [] as string[],
  }

  const binary = (args: string, stdin: string): unknown => {
    if (args === 'show' || args === 'hide') it.isHidden = args === 'hide'
    if (args === 'band --agent') return [{ text: `meter of ${JSON.parse(stdin).tokenCount}` }]
    if (args !== 'band') return ''
    const held = JSON.parse(stdin).usage.context.tokens
    const layouts = [
      {
        width: 60,
        spans: [
          { text: WIDE, color: 'permission' },
          { text: ` ${held}`, dim: true },
        ],
      },
      { width: 20, spans: [{ text: NARROW }] },
    ]
    const { isHidden, isOnTerminal } = it
    return { isHidden, isOnTerminal, layouts: isHidden ? [] : layouts, watch: ['/settings.json'] }
  }

  on('process.run', (_$, e) => {
    if (it.missing.some(name => e.argv[0]?.endsWith(name))) return { deny: 'no such program' }
    const args = e.argv.slice(e.argv[0] === 'sh' ? 2 : 1).join(' ')
    it.started.push(args)
    const stdout = args.startsWith('--locate')
      ? it.launcher
      : JSON.stringify(binary(args, e.init?.stdin ?? ''))
    const ending = it.fails
      ? { exitCode: 1, stderr: 'ctxview: no luck' }
      : { exitCode: 0, stderr: '' }
    return { value: { stdout, ...ending, isStdoutTruncated: false, isStderrTruncated: false } }
  })
  on('session.usage', (_$, e) => {
    if (e.breakdown) it.breakdowns += 1
    const breakdown = { apiUsage: { input_tokens: it.held }, totalTokens: it.estimate }
    const context = { window: 200_000, tokens: it.held, ...(e.breakdown && { breakdown }) }
    return { value: { startedAt: 0, rateLimits: [], context } as never }
  })
  on('wasm.compile', () => ({ deny: 'no WebAssembly' }))
  on('session.surfaces', () => ({ value: ['terminal'] }))
  on('env.get', () => ({ value: undefined }))
  on('env.set', () => ({ value: {} }))
  on('fs.stat', () => ({ value: { kind: 'file', mtimeMs: it.stamp, size: 1 } as never }))
  on('ui.log', (_$, e) => {
    ;(e.to === 'debug' ? it.debugged : it.said).push(e.text)
    return { value: undefined }
  })
  on('session.id', () => ({ value: it.session }))
  on('session.root', () => ({ value: '/project' }))
  on('session.cwd', () => ({ value: '/project' }))
  on('session.model', () => ({ value: 'claude-opus-4-6' }))
  on('session.turns', () => ({ value: 1 }))
  on('session.version', () => ({ value: { version: '2.1.358' } as never }))
  on('session.start', (_$, e) => ({ cwd: e.cwd }))
  on('command.register', (_$, e) => ({ value: { command: e.name } as never }))
  on('ui.render', ($, e) => $.ui.resolve(e).Text({ children: OTHER_MOD }))
  return it
}

export type World = ReturnType<typeof world>

/** Starts the session, and lets the mod's first readings settle. */
export async function begin($: Engine, it: World) {
  await $.session.start({ cwd: '/project', surface: 'terminal', isInteractive: true })
  await it.clock.advance(5000)
  it.started.length = 0
  it.breakdowns = 0
}

export function band(
  $: Engine,
  props: Partial<RenderPropsOf['AbovePrompt']> = {},
  surface: RenderSurface = 'terminal',
) {
  const usual = {
    hasSurvey: false,
    isCollapsed: false,
    isWorking: false,
    maxRows: 10,
    bodyColumns: 100,
  }
  const all = { ...usual, ...props } as RenderPropsOf['AbovePrompt']
  return $.ui.mount({ plugin: 'ctxview', surface, component: 'AbovePrompt', props: all })
}

/** All the text of a drawing, in order. */
export async function textOf(drawing: Promise<{ drawn: () => Promise<unknown> }>) {
  const text = (node: unknown): string =>
    typeof node === 'string'
      ? node
      : ((node as { children?: unknown[] }).children ?? []).map(text).join('')
  return text(await (await drawing).drawn())
}

export function slash($: Engine, args: string, command = 'ctxview') {
  const presentation = { isFullscreen: false, columns: 100 }
  return $.command.run({ command, args, origin: { kind: 'composer' }, presentation })
}
