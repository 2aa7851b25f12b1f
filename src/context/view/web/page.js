// The report's behaviour. Text from the session only ever goes into text nodes.

/** Marking more matches than this makes typing slow. */
const MOST_MARKS = 2000

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id)
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`)
  return found
}

function setUpTheme() {
  const { dataset } = document.documentElement
  element('theme', HTMLButtonElement).addEventListener('click', () => {
    const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'
    dataset.theme = (dataset.theme ?? system) === 'dark' ? 'light' : 'dark'
  })
}

/** @param {HTMLElement} prompt */
function setUpSearch(prompt) {
  const search = element('search', HTMLInputElement)
  const matches = element('matches', HTMLOutputElement)
  const text = prompt.textContent ?? ''
  /** @type {HTMLElement[]} */
  let marks = []
  let current = 0

  /** @param {number} index */
  function visit(index) {
    marks[current]?.classList.remove('current')
    current = (index + marks.length) % marks.length
    const mark = marks[current]
    const more = marks.length === MOST_MARKS ? '+' : ''
    const none = search.value ? 'No match' : ''
    matches.value = mark ? `${current + 1} of ${marks.length}${more}` : none
    if (!mark) return
    mark.classList.add('current')
    prompt.scrollTop = mark.offsetTop - prompt.clientHeight / 3
  }

  search.addEventListener('input', () => {
    const literal = search.value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    const pieces = new DocumentFragment()
    let done = 0
    marks = []
    for (const match of literal ? text.matchAll(new RegExp(literal, 'giu')) : []) {
      const mark = document.createElement('mark')
      mark.textContent = match[0]
      pieces.append(text.slice(done, match.index), mark)
      done = match.index + match[0].length
      if (marks.push(mark) === MOST_MARKS) break
    }
    prompt.replaceChildren(pieces, text.slice(done))
    visit(0)
  })
  search.addEventListener('keydown', event => {
    if (event.key === 'Enter') visit(current + (event.shiftKey ? -1 : 1))
  })
  document.addEventListener('keydown', event => {
    if (event.key !== '/' || event.target instanceof HTMLInputElement) return
    event.preventDefault()
    search.focus()
  })
}

/** @param {HTMLElement} prompt */
function setUpCopy(prompt) {
  const button = element('copy', HTMLButtonElement)
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(prompt.textContent ?? '')
      button.textContent = 'Copied'
    } catch {
      // Some browsers keep the clipboard from a local file.
      getSelection()?.selectAllChildren(prompt)
      button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected'
    }
    setTimeout(() => button.replaceChildren('Copy'), 2000)
  })
}

/**
 * @param {HTMLTableSectionElement} body
 * @param {HTMLTableRowElement[]} turns oldest first
 * @returns {(turn: number) => void} brings a turn into view
 */
function setUpTable(body, turns) {
  const filter = element('filter', HTMLInputElement)
  const order = element('order', HTMLSelectElement)
  const previous = element('previous', HTMLButtonElement)
  const next = element('next', HTMLButtonElement)
  const size = Number(body.dataset.page)
  let listed = turns
  let first = 0
  /** @type {string[] | undefined} What the filter searches, made when it is first used. */
  let texts

  /** @param {number} start */
  function show(start) {
    first = start
    const rows = listed.slice(first, first + size)
    for (const row of rows) row.hidden = false
    body.replaceChildren(...rows)
    const range = `${first + 1}–${first + rows.length} of ${listed.length}`
    element('shown', HTMLOutputElement).value = rows.length > 0 ? range : 'No turns'
    previous.disabled = first === 0
    next.disabled = first + size >= listed.length
    previous.hidden = next.hidden = listed.length <= size
  }

  function list() {
    const query = filter.value.toLowerCase()
    if (query) texts ??= turns.map(row => describe(row).toLowerCase())
    listed = turns.filter((_, index) => texts?.[index]?.includes(query) ?? true)
    if (order.value === 'newest') listed.reverse()
    if (order.value === 'largest') {
      listed.sort((a, b) => Number(b.dataset.tokens) - Number(a.dataset.tokens))
    }
    show(0)
  }

  /** @param {number} pages */
  function turnPage(pages) {
    show(first + pages * size)
    element('turns', HTMLElement).scrollIntoView()
  }

  filter.addEventListener('input', list)
  order.addEventListener('change', list)
  previous.addEventListener('click', () => turnPage(-1))
  next.addEventListener('click', () => turnPage(1))
  list()

  return turn => {
    const row = turns[turn - 1]
    if (!row) return
    filter.value = ''
    list()
    show(Math.floor(listed.indexOf(row) / size) * size)
    row.tabIndex = -1
    row.focus({ preventScroll: true })
    row.scrollIntoView({ block: 'center' })
  }
}

/** @param {HTMLTableRowElement} row */
function describe(row) {
  const [number, time, role, preview, , total] = Array.from(row.cells, cell => cell.textContent)
  return [`Turn ${number}`, time, `${total} held`, `${role}: ${preview}`]
    .filter(Boolean)
    .join(' · ')
}

/**
 * @param {SVGSVGElement} chart
 * @param {HTMLTableRowElement[]} turns oldest first
 * @param {(turn: number) => void} reveal
 */
function setUpChart(chart, turns, reveal) {
  const dot = element('dot', SVGCircleElement)
  let turn = turns.length

  /** @param {number} wanted */
  function point(wanted) {
    turn = Math.min(Math.max(wanted, 1), turns.length)
    const row = turns[turn - 1]
    if (!row) return
    dot.setAttribute('cx', `${(100 * (turn - 0.5)) / turns.length}%`)
    dot.setAttribute(
      'cy',
      `${100 - (100 * Number(row.dataset.total)) / Number(chart.dataset.top)}%`,
    )
    chart.ariaValueNow = String(turn)
    chart.ariaValueText = element('readout', HTMLOutputElement).value = describe(row)
  }

  /** @param {MouseEvent} event */
  function follow(event) {
    const plot = chart.parentElement?.getBoundingClientRect().right ?? 0
    point(Math.ceil(turns.length * (1 - (plot - event.clientX) / chart.clientWidth)))
  }

  chart.addEventListener('pointermove', follow)
  chart.addEventListener('click', event => {
    follow(event)
    reveal(turn)
  })
  chart.addEventListener('keydown', event => {
    const [all, leap] = [turns.length, Math.ceil(turns.length / 20)]
    /** @type {Record<string, number>} */
    const moves = {
      ArrowLeft: -1,
      ArrowRight: 1,
      PageDown: -leap,
      PageUp: leap,
      Home: -all,
      End: all,
    }
    const move = moves[event.key]
    if (event.key === 'Enter') reveal(turn)
    if (move === undefined) return
    event.preventDefault()
    point(turn + move)
  })
  point(turn)
}

setUpTheme()

const systemPrompt = document.getElementById('prompt')
if (systemPrompt) {
  setUpSearch(systemPrompt)
  setUpCopy(systemPrompt)
}

const table = element('rows', HTMLTableSectionElement)
const allTurns = Array.from(table.rows).reverse()
const revealTurn = setUpTable(table, allTurns)
if (allTurns.length > 0) setUpChart(element('chart', SVGSVGElement), allTurns, revealTurn)
for (const link of document.querySelectorAll('a[data-turn]')) {
  link.addEventListener('click', event => {
    event.preventDefault()
    revealTurn(Number(link.getAttribute('data-turn')))
  })
}
