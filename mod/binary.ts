// Finding the ctxview binary once something needs it, and running it as this session.

import type { Host } from './host.ts'

type Location = {
  path?: string
  isBuilding: boolean
  /** What the user needs to know or do. */
  notice?: string
}

/** Its message is the notice. */
export class NoBinary extends Error {}

let known: Location | undefined
/** What has needed the binary, in words: `the nudge`. */
let need: string | undefined
/** Whether that is an option, whose notice stands in the band. A command's answer has its own. */
let isStanding = false

/** The binary's path, if there is one. Given what it is for, a missing one is built or asked for. */
export async function locate(host: Host, what?: string): Promise<string | undefined> {
  if (known?.path && (need !== undefined || what === undefined)) return known.path
  if (what !== undefined && !isStanding) [need, isStanding] = [what, !what.startsWith('/')]
  return (await search(host)).path
}

/** The same, without looking again. */
export function knownBinary(): string | undefined {
  return known?.path
}

async function search(host: Host): Promise<Location> {
  const before = binaryNotice()
  known = await askLauncher(host).catch(() => guess(host))
  if (binaryNotice() !== before) host.redraw()
  return known
}

/** For a timer. Whether a build that was under way has just ended. */
export async function awaitedBinary(host: Host): Promise<boolean> {
  return known?.isBuilding === true && !(await search(host)).isBuilding
}

/** At a turn's start: the user may have done what the notice asks. */
export async function lookAgain(host: Host): Promise<void> {
  if (isStanding && known?.path === undefined) await search(host)
}

export function binaryNotice(): string | undefined {
  return isStanding || known?.isBuilding ? known?.notice : undefined
}

async function askLauncher(host: Host): Promise<Location> {
  const argv = ['sh', `${host.pluginRoot}/scripts/launch`, '--locate', ...(need ? [need] : [])]
  const { stdout } = await host.start(argv, { env: await host.hookEnv() })
  const [path, state, notice] = stdout.split('\n')
  if (notice === undefined) throw new Error('the launcher gave no answer')
  return { path: path || undefined, isBuilding: state === 'building', notice: notice || undefined }
}

/** The launcher's places, for where `sh` is not on PATH, as on most Windows machines. */
async function guess(host: Host): Promise<Location> {
  const variables = Object.fromEntries(await host.variables())
  const { CLAUDE_PLUGIN_DATA: data } = await host.hookEnv()
  const ending = (await host.platform()) === 'windows' ? '.exe' : ''
  const places = [
    variables.CTXVIEW_BIN,
    `${host.pluginRoot}/libexec/ctxview${ending}`,
    (await host.read(`${host.pluginRoot}/binary-path`))?.trim(),
    data && `${data}/bin/ctxview${ending}`,
    'ctxview',
  ]
  for (const path of places.flatMap(place => place || [])) {
    const answer = await host.start([path, '--version'], {}).catch(() => undefined)
    if (answer?.exitCode === 0) return { path, isBuilding: false }
  }
  const remedy = `Put a release's ctxview on PATH, or with Rust run: cargo install --locked --path "${host.pluginRoot}"`
  return {
    isBuilding: false,
    notice: need && `ctxview: ${need} needs the ctxview program. ${remedy}`,
  }
}

export type RunOptions = {
  stdin?: string
  env?: Record<string, string>
  timeoutMs?: number
  /** What needs the binary, if not the command that the user has just typed. */
  for?: string
}

/**
 * The standard output of `ctxview ARGS`; rejects with its message. The binary finds the session's
 * transcript by `CLAUDE_CODE_SESSION_ID`.
 */
export async function run(host: Host, args: string[], options: RunOptions = {}): Promise<string> {
  const { for: what = `/ctxview ${args[0]}`, ...init } = options
  const path = await locate(host, what)
  if (path === undefined) throw new NoBinary(known?.notice)
  const env = { ...(await host.hookEnv()), ...init.env }
  const done = await host.start([path, ...args], { ...init, env }).catch((error: unknown) => {
    known = undefined
    throw error
  })
  if (done.exitCode !== 0) {
    throw new Error(done.stderr.trim() || `ctxview ${args[0]} ended with status ${done.exitCode}`)
  }
  return done.stdout
}
