// `/ctxview stats` and `/ctxview sessions`. The binary lays out every line.

import { run } from './binary.ts'
import { openPane } from './context.ts'
import type { Host, Word } from './host.ts'
import { MARGINS, place } from './output.ts'
import type { Line } from './spans.ts'

/** A long history takes a while on a cold disk. */
const PATIENCE_MS = 120_000

/** What was typed after the word, as arguments. Quotes keep words together. */
function argumentsOf(typed: string): string[] {
  const words = typed.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []
  return words.map(word => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}

async function report(host: Host, word: string, rest: string, columns: number): Promise<Line[]> {
  const args = [word, '--spans', String(Math.max(columns, 0)), ...argumentsOf(rest)]
  const output = await run(host, args, { timeoutMs: PATIENCE_MS })
  // `--help` is answered in plain text.
  return output.startsWith('[') ? JSON.parse(output) : output.split('\n').map(text => [{ text }])
}

export const reportWords: Word[] = ['stats', 'sessions'].map(word => ({
  word,
  run: async (host, call) => {
    const columns = call.columns - MARGINS
    const lines = await report(host, word, call.rest, columns)
    if (await place(host, [[], ...lines])) return
    // An older client cannot place a row.
    const layOut = async (width: number) => {
      const fitted = width === columns ? lines : await report(host, word, call.rest, width)
      const rows = fitted.map(line => ({ line, body: [] }))
      return [{ title: word, header: null, rows, from_end: false }]
    }
    await openPane(host, { title: `ctxview ${word}`, command: word, columns, layOut })
  },
}))
