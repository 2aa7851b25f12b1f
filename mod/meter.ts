// The meter as WebAssembly: the binary's own Rust code. `crates/meter/src/shim` is the other side.

import type { Host } from './host.ts'

type Exports = {
  memory: WebAssembly.Memory
  buffer: (length: number) => number
  answer: () => number
}

/** Where the files are that the mod shares with the binary. Null where the row needs none. */
export type Files = {
  hidden: string
  swept: string
  folder: string
  reading: string
  categories: string
  record: string | null
  prices: string | null
  showsBranch: boolean
}

export type Meter = {
  files: Files
  ask: <T>(topic: 'band' | 'agent' | 'line' | 'silence', question: unknown) => T
}

let instance: Promise<Exports | undefined> | undefined
let told: { session: string; meter: Promise<Meter> } | undefined

/** `undefined` on a client without WebAssembly. */
export async function meterOf(host: Host, session: string): Promise<Meter | undefined> {
  instance ??= host.instantiate().then(
    exports => exports as Exports,
    () => undefined,
  )
  const exports = await instance
  if (exports === undefined) return undefined
  if (told?.session !== session) told = { session, meter: tell(host, exports, session) }
  return told.meter.catch((error: unknown) => {
    told = undefined
    throw error
  })
}

/** Has the variables and the settings read again before the next question. */
export function forgetWorld(): void {
  told = undefined
}

/** A text that was cut inside a character is not JSON to Rust. Mending one is slow, and rare. */
export function jsonOf(question: unknown): string {
  const json = JSON.stringify(question)
  if (!json.includes('\\ud')) return json
  return JSON.stringify(question, (_, it: unknown) =>
    typeof it === 'string' ? it.replace(/\p{Surrogate}/gu, '\ufffd') : it,
  )
}

async function tell(host: Host, exports: Exports, session: string): Promise<Meter> {
  const ask = <T>(topic: string, question: unknown): T => {
    const bytes = new TextEncoder().encode(`${topic} ${jsonOf(question)}`)
    const view = (length: number) => {
      const start = exports.buffer(length)
      return new Uint8Array(exports.memory.buffer, start, length)
    }
    view(bytes.length).set(bytes)
    const answer = new TextDecoder().decode(view(exports.answer()))
    if (answer.startsWith('!')) throw new Error(`${topic}: ${answer.slice(1)}`)
    return JSON.parse(answer)
  }
  const [variables, settings, platform] = await Promise.all([
    host.variables(),
    host.settings(),
    host.platform(),
  ])
  const world = { variables, settings, platform, session, options: host.options }
  return { files: ask<Files>('world', world), ask }
}
