import type { On, RenderPropsOf, RenderSurface } from 'claude-code'
import { type Engine, expect, test } from 'claude-code/testing'
import { begin, slash, textOf, world } from './world.ts'

const PATIENT = { timeoutMs: 120_000 }

/** Opens the pane over a binary that has one tool and 450 turns, and draws it. */
async function pane($: Engine, on: On, surface: RenderSurface, bodyColumns: number) {
  const row = (text: string, body: string[] = []) => ({
    line: [{ text }],
    body: body.map(text => [{ text }]),
  })
  on('process.run', { argv: ['context'] }, (_$, e) => {
    const turns = Array.from({ length: 450 }, (_, turn) => row(`<turn ${turn + 1}>`))
    const stdout = JSON.stringify([
      { title: 'Tools', rows: [row(`Bash in ${e.argv.at(-1)} columns`, ['its schema'])] },
      { title: 'Turns', rows: turns, from_end: true },
    ])
    return { value: { stdout, stderr: '', exitCode: 0 } as never }
  })
  on('ui.open', () => ({ value: { isPlaced: true } }))
  const it = world(on)
  await begin($, it)
  await slash($, '', 'ctx')
  const props = { bodyColumns } as RenderPropsOf['Pane']
  const requestId = 'ctxview-details'
  const drawing = $.ui.mount({ plugin: 'ctxview', surface, component: 'Pane', requestId, props })
  await drawing
  await it.clock.advance(100)
  return drawing
}

test('the pane is laid out again for the width that it gets', PATIENT, async ($, on) => {
  expect(await textOf(pane($, on, 'desktop', 50))).toContain('Bash in 48 columns')
})

test('a tool opens, and turns are paged from the newest', PATIENT, async ($, on) => {
  const drawing = await pane($, on, 'terminal', 94)
  const text = () => textOf(Promise.resolve(drawing))
  expect(await text()).not.toContain('its schema')
  await drawing.press({ key: 'row-0' })
  expect(await text()).toContain('its schema')
  await drawing.press({ key: '2' })
  expect(await text()).toMatch(/Page 1 of 3<turn 450>.*<turn 251>$/)
  await drawing.press({ key: 'p' })
  expect(await text()).toMatch(/Page 3 of 3<turn 50>.*<turn 1>$/)
})
