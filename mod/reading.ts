// From the engine's figures to the band: in the mod where it has WebAssembly, else by the binary.

import { run } from './binary.ts'
import type { Figures } from './figures.ts'
import { type Host, messageOf } from './host.ts'
import { type Meter, meterOf } from './meter.ts'
import type { Line } from './spans.ts'

export type Band = {
  isHidden: boolean
  /** The row at each width that it can take, widest first. None if the band has no row. */
  layouts: { width: number; spans: Line }[]
  /** False where the status line has the row, which only a terminal draws. */
  isOnTerminal: boolean
  /** Files that the row depends on. */
  watch: string[]
  showsBranch?: boolean
  /** When the row goes out of date by itself, in milliseconds since 1970. */
  staleAt?: number
}

type Answer = Omit<Band, 'watch'> & { reading: string; categories: string }

export const FOR_THE_ROW = 'the row, on this version of Claude Code,'

/** What has been left for the binary, by path. */
const left = new Map<string, string>()

export async function bandOf(host: Host, figures: Figures): Promise<Band> {
  const meter = await meterOf(host, figures.session.id)
  if (meter) return inTheMod(host, meter, figures)
  const stdin = JSON.stringify({ ...figures, options: host.options })
  return JSON.parse(await run(host, ['band'], { stdin, timeoutMs: 10_000, for: FOR_THE_ROW }))
}

async function inTheMod(host: Host, { files, ask }: Meter, figures: Figures): Promise<Band> {
  const [hidden, record, prices, branch] = await Promise.all([
    host.stamp(files.hidden),
    files.record && host.read(files.record),
    files.prices && host.read(files.prices),
    files.showsBranch ? host.branch() : undefined,
  ])
  const rateLimits = figures.usage.rateLimits.map(limit => ({
    ...limit,
    resetsAt: limit.resetsAt && String(Date.parse(limit.resetsAt)),
  }))
  const { reading, categories, ...band } = ask<Answer>('band', {
    figures: { ...figures, usage: { ...figures.usage, rateLimits } },
    now: Date.now(),
    isHidden: hidden !== undefined,
    record,
    prices,
    branch,
  })
  await Promise.all([
    leave(host, files.reading, reading),
    leave(host, files.categories, categories),
  ])
  const watch = [files.hidden, files.record, files.prices].filter(file => file !== null)
  return { ...band, watch, showsBranch: files.showsBranch }
}

async function leave(host: Host, path: string, text: string): Promise<void> {
  if (left.get(path) === text) return
  left.set(path, text)
  await host.write(path, text).catch((error: unknown) => host.debug(messageOf(error)))
}

/** Where no binary clears old sessions away, the mod takes its own files with it. */
export async function tidy(host: Host, session: string): Promise<void> {
  const files = (await meterOf(host, session))?.files
  if (files === undefined || (await host.stamp(files.swept)) !== undefined) return
  for (const path of [files.reading, files.categories, files.folder]) {
    left.delete(path)
    await host.remove(path).catch(() => undefined)
  }
}
