// `/ctxview handoff`.

import type { Word } from './host.ts'

export const handoffWords: Word[] = []
