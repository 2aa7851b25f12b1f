// The row above the prompt.

import type { Host, Word } from './host.ts'

export const visibilityWords: Word[] = []

/** Hands the engine's figures to the binary, which keeps them for its other commands. */
export async function refresh(_host: Host): Promise<void> {}
