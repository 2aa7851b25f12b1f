// `/ctxview`, `/ctxview show` and `/ctxview hide`. The binary remembers the choice.

import { isHidden, refresh, update } from './band.ts'
import { run } from './binary.ts'
import type { Host, Word } from './host.ts'

export const visibilityWords: Word[] = [
  { word: '', run: toggle },
  { word: 'show', alias: 'on', run: host => set(host, true) },
  { word: 'hide', alias: 'off', run: host => set(host, false) },
]

async function toggle(host: Host): Promise<void> {
  await update(host)
  await set(host, isHidden())
}

async function set(host: Host, isShown: boolean): Promise<void> {
  await run(host, [isShown ? 'show' : 'hide'])
  await refresh(host)
  host.say(isShown ? 'Context view shown' : 'Context view hidden')
}
