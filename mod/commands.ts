// `/ctxview WORD` and the shortcuts. None of them calls the model or leaves it anything to read.

import type { CommandRunInput, CommandSpec } from 'claude-code'
import { contextWords } from './context.ts'
import { handoffWords } from './handoff.ts'
import { type Host, messageOf, type Word } from './host.ts'
import { reportWords } from './reports.ts'
import { visibilityWords } from './visibility.ts'

const words: Word[] = [...visibilityWords, ...contextWords, ...reportWords, ...handoffWords]
const hint = `[${words.flatMap(({ word }) => word || []).join('|')}]`

export const commands: CommandSpec[] = [
  {
    name: 'ctxview',
    description: 'Show or hide the context meter, or see what fills the window and what it cost',
    argumentHint: hint,
    immediate: true,
  },
  ...words.flatMap(({ shortcut }) => (shortcut ? { ...shortcut, immediate: true as const } : [])),
]

export async function answer(host: Host, e: CommandRunInput): Promise<void> {
  const shortcut = words.find(({ shortcut }) => shortcut?.name === e.command)
  const typed = `${shortcut?.word ?? ''} ${e.args}`.trim()
  const [first = ''] = typed.split(/\s/)
  const chosen = words.find(({ word, alias }) => [word, alias].includes(first.toLowerCase()))
  if (chosen === undefined) return host.say(`Usage: /ctxview ${hint}`)
  const call = { rest: typed.slice(first.length).trim(), columns: e.presentation.columns }
  await chosen.run(host, call).catch((error: unknown) => {
    // The client puts the plugin's name before the line.
    host.say(messageOf(error).replace(/^ctxview: /, ''))
  })
}
