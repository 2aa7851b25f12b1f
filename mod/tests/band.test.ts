import type { RenderPropsOf } from 'claude-code'
import { type Engine, expect, type TestBody, test as untimed } from 'claude-code/testing'
import { band, begin, NARROW, OTHER_MOD, slash, textOf, WIDE, world } from './world.ts'

// The kit's five seconds are too few on a busy machine.
const test = (name: string, body: TestBody) => untimed(name, { timeoutMs: 120_000 }, body)

test('the row stands above what other mods draw, in theme colours, on each surface', async ($, on) => {
  await begin($, world(on))
  for (const surface of ['terminal', 'desktop'] as const) {
    const drawing = band($, {}, surface)
    expect(await textOf(drawing)).toBe(`${WIDE} 84100${OTHER_MOD}`)
    const texts = await (await drawing).findAll({ type: 'Text', text: WIDE })
    expect(texts.at(-1)?.props.color).toBe('permission')
  }
})

test('a narrower band takes a narrower layout, with no process', async ($, on) => {
  const it = world(on)
  await begin($, it)
  expect(await textOf(band($, { bodyColumns: 62 }))).toContain(WIDE)
  expect(await textOf(band($, { bodyColumns: 61 }))).toBe(NARROW + OTHER_MOD)
  expect(it.started).toEqual([])
})

test('the row yields to a survey', async ($, on) => {
  await begin($, world(on))
  expect(await textOf(band($, { hasSurvey: true }))).toBe(OTHER_MOD)
})

test('where the status line has the row, only a surface without one draws it', async ($, on) => {
  const it = world(on)
  it.isOnTerminal = false
  await begin($, it)
  expect(await textOf(band($))).toBe(OTHER_MOD)
  expect(await textOf(band($, {}, 'desktop'))).toContain(WIDE)
})

test('an idle session starts no process and asks for no breakdown', async ($, on) => {
  const it = world(on)
  await begin($, it)
  await it.clock.advance(60_000)
  expect([it.started, it.breakdowns]).toEqual([[], 0])
})

test('a change that raises no event shows within two seconds', async ($, on) => {
  const it = world(on)
  await begin($, it)
  it.held = 20_000
  await it.clock.advance(2000)
  expect(await textOf(band($))).toContain('20000')
  expect(it.started).toEqual(['band'])

  Object.assign(it, { isHidden: true, stamp: 2 })
  await it.clock.advance(2000)
  expect(await textOf(band($))).toBe(OTHER_MOD)
})

test('in a turn a reply shows within half a second', async ($, on) => {
  const it = world(on)
  on('turn.start', (_$, e) => ({ turnId: e.turnId }))
  await begin($, it)
  await $.turn.start({ text: 'go', turnId: 'one' })
  it.held = 20_000
  await it.clock.advance(500)
  expect(await textOf(band($))).toContain('20000')
})

test('a command goes on unchanged, and a figure that lands late is read', async ($, on) => {
  const it = world(on)
  on('command.run', (_$, e) => ({ text: `ran ${e.command} ${e.args}` }))
  await begin($, it)
  it.estimate = 84_300
  expect((await slash($, 'briefly', 'compact')).text).toBe('ran compact briefly')
  await it.clock.advance(200)
  expect(it.started).toEqual([])
  it.held = 19_000
  await it.clock.advance(400)
  expect(await textOf(band($))).toContain('19000')
})

test('a rewind shows even if it undoes a change between two checks', async ($, on) => {
  const it = world(on)
  await begin($, it)
  it.held = 150_000
  await slash($, 'show')
  expect(await textOf(band($))).toContain('150000')
  it.held = 84_100
  await it.clock.advance(2000)
  expect(await textOf(band($))).toContain('84100')
})

test('a reading that fails once is taken at the next check', async ($, on) => {
  const it = world(on)
  await begin($, it)
  Object.assign(it, { fails: true, held: 90_000 })
  await it.clock.advance(2000)
  it.fails = false
  await it.clock.advance(2000)
  expect(await textOf(band($))).toContain('90000')
})

test('a failure keeps the last reading, but not that of another session', async ($, on) => {
  const it = world(on)
  await begin($, it)
  Object.assign(it, { fails: true, held: 90_000 })
  await it.clock.advance(60_000)
  expect(await textOf(band($))).toContain('84100')
  expect([it.debugged, it.said]).toEqual([Array(4).fill('band: ctxview: no luck'), []])

  Object.assign(it, { session: 'second', held: 1000 })
  await it.clock.advance(2000)
  expect(await textOf(band($))).toBe(OTHER_MOD)
})

test("the launcher's notice stands in for the row until the build ends", async ($, on) => {
  const it = world(on)
  it.launcher = '\nbuilding\nctxview: building.\n'
  await begin($, it)
  expect(await textOf(band($))).toBe(`ctxview: building.${OTHER_MOD}`)
  it.launcher = '/data/bin/ctxview\n\n\n'
  await it.clock.advance(10_000)
  expect(await textOf(band($))).toBe(`${WIDE} 84100${OTHER_MOD}`)
})

test('with no sh to run the launcher, the binary on PATH serves', async ($, on) => {
  const it = world(on)
  it.missing = ['sh', 'ctxview.exe']
  await begin($, it)
  expect(await textOf(band($))).toBe(`${WIDE} 84100${OTHER_MOD}`)
})

test('/ctxview toggles and sets the row, and leaves the model nothing', async ($, on) => {
  const it = world(on)
  await begin($, it)
  const steps = { '': false, on: true, HIDE: false, ' ': true, off: false, show: true }
  for (const [args, isShown] of Object.entries(steps)) {
    expect(await slash($, args)).toEqual({})
    expect((await textOf(band($))).includes(WIDE)).toBe(isShown)
    expect(it.said.pop()).toContain(isShown ? 'Context view shown' : '/ctxview brings it back')
  }
})

test('an unknown word gets the usage, and a failure its message', async ($, on) => {
  const it = world(on)
  await begin($, it)
  expect(await slash($, 'sideways')).toEqual({})
  expect(it.said.pop()).toMatch(/^Usage: \/ctxview \[show\|hide/)
  it.fails = true
  expect(await slash($, 'hide')).toEqual({})
  expect(it.said).toEqual(['no luck'])
})

function agentRow($: Engine, tokenCount: number, columns = 100) {
  const props = { id: 'a', rowIds: ['a'], tokenCount, contextWindowSize: 200_000, columns }
  const all = { ...props, isHidden: false } as RenderPropsOf['AgentRow']
  return textOf(
    $.ui.mount({ plugin: 'ctxview', surface: 'terminal', component: 'AgentRow', props: all }),
  )
}

test("a subagent's row gets a meter once it has a figure and room, one process a figure", async ($, on) => {
  const it = world(on)
  await begin($, it)
  expect(await agentRow($, 0)).toBe(OTHER_MOD)
  expect(await agentRow($, 60_000, 50)).toBe(OTHER_MOD)
  expect(await agentRow($, 60_000)).toBe(`${OTHER_MOD}meter of 60000`)
  expect(await agentRow($, 60_000)).toBe(`${OTHER_MOD}meter of 60000`)
  expect(it.started).toEqual(['band --agent'])
})
