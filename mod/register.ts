// The mod's entry: the engine's events in, and the `Host` that the other files work through.

import type { EngineInterface, Register } from 'claude-code'
import { answer, commands } from './commands.ts'
import { registerContext } from './context.ts'
import type { Host } from './host.ts'
import { registerOutput } from './output.ts'

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    for (const command of commands) await $.command.register(command)
    return next(e)
  })

  on('command.run', async ($, e, next) => {
    if (!commands.some(({ name }) => name === e.command)) return next(e)
    await answer(hostOf($), e)
    return {}
  }).catch((_$, e, next) => next(e))

  registerOutput(on)
  registerContext(on)
}

/** `undefined` where the client is too old to have the call. */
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
    session: async () => {
      const [id, root, model, { version }, info] = await Promise.all([
        $.session.id(),
        $.session.root(),
        $.session.model(),
        $.session.version(),
        ifKnown(() => $.session.info()),
      ])
      return { id, root, model, version, transcript: info?.transcriptPath || undefined }
    },
    usage: args => $.session.usage(args),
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
    closePane: id => $.ui.close({ id }),
    after: (ms, work) => $.clock.after(ms, work),
    every: (ms, work) => $.clock.every(ms, work),
    runCommand: (command, args) => $.command.run({ command, args }),
    submitPrompt: prompt => $.prompt.submit(prompt),
  }
}
