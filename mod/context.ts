// `/ctxview context|details|web`, `/ctx` and `/ctxw`.

import type { On } from 'claude-code'
import type { Word } from './host.ts'

export const contextWords: Word[] = []

export function registerContext(_on: On): void {
  // The details pane's hooks go here.
}
