// Which features are on, as far as that decides what the mod listens to. One that is off costs nothing.

import type { PluginOptions } from 'claude-code'

export type Wants = {
  lines: boolean
  warnings: boolean
  subagents: boolean
  nudge: boolean
  savers: boolean
  shorten: boolean
  /** The first feature that needs the binary, in words. */
  binary?: string
}

export function wantsOf(options: PluginOptions, variables: Record<string, string> = {}): Wants {
  const valueFor = (key: string) => {
    const variable = `CTXVIEW_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`
    return String(variables[variable] ?? options[key] ?? '').trim()
  }
  const isOn = (key: string) => !/^(off|false|no|0|)$/i.test(valueFor(key))
  const speaks = (key: string) => isOn(key) && !isOn('disable')
  const needing = ['nudge', 'carryOver', 'savers', 'repoMap'].find(speaks)
  return {
    lines: ['awareness', 'awarenessSubagents', 'warnings'].some(speaks),
    warnings: speaks('warnings'),
    subagents: speaks('awarenessSubagents'),
    nudge: speaks('nudge'),
    savers: speaks('savers'),
    shorten: valueFor('savers').toLowerCase() === 'shorten',
    binary: needing && `the option ${needing}`,
  }
}
