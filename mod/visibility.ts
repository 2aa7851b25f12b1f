// `/ctxview`, `/ctxview show` and `/ctxview hide`. The choice is a file that the binary shares.

import { isHidden, refresh, update } from './band.ts'
import { run } from './binary.ts'
import type { Host, Word } from './host.ts'
import { meterOf } from './meter.ts'
import { FOR_THE_ROW } from './reading.ts'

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
  const marker = (await meterOf(host, (await host.session()).id))?.files.hidden
  if (marker === undefined) await run(host, [isShown ? 'show' : 'hide'], { for: FOR_THE_ROW })
  else if (!isShown) await host.write(marker, '')
  else if (await host.stamp(marker)) await host.remove(marker)
  await refresh(host)
  host.say(isShown ? 'Context view shown' : 'Context view hidden. /ctxview brings it back')
}
