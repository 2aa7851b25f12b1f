#!/usr/bin/env node
// Runs the binary of the one optional package that npm installed for this machine.

const { spawn } = require('node:child_process')
const { constants } = require('node:os')

const machine = `${process.platform}-${process.arch}`
const file = process.platform === 'win32' ? 'ctxview.exe' : 'ctxview'

/** @returns {string} */
function binary() {
  try {
    return require.resolve(`ctxview-${machine}/${file}`)
  } catch {
    console.error(
      `ctxview: the package ctxview-${machine} is not installed. If there is one for this machine, ` +
        'install again without --omit=optional; if not, build ctxview from its source.',
    )
    return process.exit(1)
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: 'inherit' })
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  process.on(signal, () => child.kill(signal))
}
child.on('error', error => {
  console.error(`ctxview: cannot run its binary: ${error.message}`)
  process.exit(1)
})
child.on('exit', (status, signal) =>
  process.exit(signal ? 128 + constants.signals[signal] : status),
)
