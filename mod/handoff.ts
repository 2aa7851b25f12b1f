// `/ctxview handoff`.

import { run } from './binary.ts'
import { type Host, messageOf, type Word } from './host.ts'

async function askForHandoff(host: Host, note: string): Promise<void> {
  const request = await run(host, ['handoff', '--request'])
  const text = [request.trim(), note.trim()].filter(Boolean).join('\n\n')
  // A prompt waits for the session to be idle, which it is not until this command has answered.
  host.after(0, () => {
    host.submitPrompt({ text, asUser: true }).catch(error => host.say(messageOf(error)))
  })
}

export const handoffWords: Word[] = [
  { word: 'handoff', run: (host, { rest }) => askForHandoff(host, rest) },
]
