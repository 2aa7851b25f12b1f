// Finding the ctxview binary, and running it as this session.

import type { Host } from './host.ts'

export type Location = {
  path?: string
  isBuilding: boolean
  /** What the user needs to know or do. */
  notice?: string
}

let known: Location | undefined

/** Asks the launcher, until it has named a binary and has nothing to add. */
export async function locate(host: Host): Promise<Location> {
  if (known === undefined || known.notice !== undefined) {
    known = await askLauncher(host).catch(() => guess(host))
  }
  return known
}

async function askLauncher(host: Host): Promise<Location> {
  const argv = ['sh', `${host.pluginRoot}/scripts/launch`, '--locate']
  const { stdout } = await host.start(argv, { env: await host.hookEnv() })
  const [path, state, notice] = stdout.split('\n')
  if (!path && !notice) throw new Error('the launcher gave no answer')
  return { path: path || undefined, isBuilding: state === 'building', notice: notice || undefined }
}

/** On Windows the client finds a shell for hooks, but `sh` need not be on PATH. */
async function guess(host: Host): Promise<Location> {
  const { CLAUDE_PLUGIN_DATA: data } = await host.hookEnv()
  const own = [`${host.pluginRoot}/libexec`, ...(data ? [`${data}/bin`] : [])]
  for (const path of [...own.map(folder => `${folder}/ctxview.exe`), 'ctxview']) {
    const answer = await host.start([path, '--version'], {}).catch(() => undefined)
    if (answer?.exitCode === 0) return { path, isBuilding: false }
  }
  return { isBuilding: false, notice: 'ctxview: no binary found. Put ctxview on PATH.' }
}

export type RunOptions = { stdin?: string; env?: Record<string, string>; timeoutMs?: number }

/**
 * The standard output of `ctxview ARGS`; rejects with its message. The binary finds the session's
 * transcript by `CLAUDE_CODE_SESSION_ID`.
 */
export async function run(host: Host, args: string[], options: RunOptions = {}): Promise<string> {
  const { path, notice } = known?.path ? known : await locate(host)
  if (path === undefined) throw new Error(notice)
  const env = { ...(await host.hookEnv()), ...options.env }
  const done = await host.start([path, ...args], { ...options, env }).catch((error: unknown) => {
    known = undefined
    throw error
  })
  if (done.exitCode !== 0) {
    throw new Error(done.stderr.trim() || `ctxview ${args[0]} ended with status ${done.exitCode}`)
  }
  return done.stdout
}
