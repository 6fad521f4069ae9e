/** The bridge's end in VS Code. It tells and shows. It writes no file and runs no command of the user's. */
const { readFileSync } = require('node:fs')
const { connect } = require('node:net')
const { createInterface } = require('node:readline')
const vscode = require('vscode')
const { registerQuestions } = require('./questions.js')
const { watchBuffers } = require('./buffers.js')
const { registerViews } = require('./views.js')
const problems = require('./problems.js')

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath
  const file = process.env.DSH_ATELIER_BRIDGE
  if (!folder || !file) return
  const { port, token } = JSON.parse(readFileSync(file, 'utf8'))
  const socket = connect({ host: '127.0.0.1', port, noDelay: true })
  /** @param {object} message */
  const send = (message) =>
    socket.write(
      `${JSON.stringify(message, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value))}\n`,
    )
  /** @type {Bridge.Emit} */
  const emit = (event, params = {}) => void send({ event, params })
  send({ token, folder })

  /** @type {Record<string, (params: any) => unknown>} */
  const methods = { ...watchBuffers(context, emit), ...registerViews(context), ...problems }
  registerQuestions(context, emit)
  createInterface({ input: socket })
    .on('error', () => {})
    .on('line', async (line) => {
      const { id, method, params } = JSON.parse(line)
      try {
        send({ id, result: await methods[method](params) })
      } catch (error) {
        send({ id, error: String(error) })
      }
    })
  context.subscriptions.push({ dispose: () => socket.destroy() })
}
