/** The commands that open the question dialog in DSH's page. Nothing is sent until the user sends it there. */
const vscode = require('vscode')
const { identify, isUsers, linesOf } = require('./buffers.js')

const MOST_CHARACTERS = 100_000

/**
 * @param {vscode.ExtensionContext} context
 * @param {Bridge.Emit} emit
 */
exports.registerQuestions = (context, emit) => {
  /**
   * @param {boolean} fix
   * @param {vscode.Uri} [chosen] From the explorer, it need not be the active file.
   */
  function ask(fix, chosen) {
    const editor = vscode.window.activeTextEditor
    const uri = chosen instanceof vscode.Uri ? chosen : editor?.document.uri
    if (!uri || !isUsers(uri)) return
    const aboutFile = {
      ...identify(uri),
      fix,
      first: null,
      last: null,
      text: '',
      language: '',
      unsaved: false,
      problems: [],
    }
    if (editor?.document.uri.toString() !== uri.toString()) return emit('question', aboutFile)

    const { document, selection } = editor
    const lines = linesOf(selection)
    const wholeLines = new vscode.Range(lines.first - 1, 0, lines.last - 1, Number.MAX_SAFE_INTEGER)
    const range = selection.isEmpty ? (fix ? wholeLines : undefined) : selection
    const problems = vscode.languages
      .getDiagnostics(uri)
      .filter((problem) => fix && problem.range.intersection(wholeLines))
      .map(({ range, message }) => `${range.start.line + 1}: ${message}`)
    emit('question', {
      ...aboutFile,
      ...(range && lines),
      // A saved file the agent can read by itself.
      text: range || document.isDirty ? document.getText(range).slice(0, MOST_CHARACTERS) : '',
      language: document.languageId,
      unsaved: document.isDirty,
      problems: problems.slice(0, 20),
    })
  }

  context.subscriptions.push(
    vscode.commands.registerCommand('dshAtelier.ask', (uri) => ask(false, uri)),
    vscode.commands.registerCommand('dshAtelier.fix', (uri) => ask(true, uri)),
  )
}
