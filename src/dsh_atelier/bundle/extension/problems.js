/** The problems that the editor's language servers see in one file. */
const { readFile } = require('node:fs/promises')
const { setTimeout: pause } = require('node:timers/promises')
const vscode = require('vscode')

const SCRIPTS = ['typescript', 'typescriptreact', 'javascript', 'javascriptreact']
/** VS Code's own servers for these check every open document, soon after it changes. */
const ALWAYS_CHECKED = ['json', 'jsonc', 'css', 'scss', 'less']
const CHECK_MS = 1200

/** @param {{path: string}} params */
exports.diagnose = async ({ path }) => {
  const uri = vscode.Uri.file(path)
  const document = await vscode.workspace.openTextDocument(uri)
  const current = await catchUp(document)
  const fromScript = SCRIPTS.includes(document.languageId) && (await askTypeScript(uri))
  if (fromScript) return { checked: current, problems: fromScript }
  const visible = vscode.window.visibleTextEditors.some((editor) => editor.document === document)
  const checked = current && visible && ALWAYS_CHECKED.includes(document.languageId)
  if (checked) await pause(CHECK_MS)
  const problems = vscode.languages
    .getDiagnostics(uri)
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .map(({ range: { start, end }, severity, message, source }) => ({
      line: start.line + 1,
      column: start.character + 1,
      end_line: end.line + 1,
      end_column: end.character + 1,
      is_error: severity === vscode.DiagnosticSeverity.Error,
      message,
      source: source ?? document.languageId,
    }))
  return { checked, problems }
}

/**
 * A document follows a write to its file only after a moment.
 * @param {vscode.TextDocument} document
 */
async function catchUp(document) {
  /** @param {string} text */
  const plain = (text) => text.replace(/^\uFEFF|\r/g, '')
  const onDisk = plain(await readFile(document.uri.fsPath, 'utf8'))
  const isCurrent = () => document.isDirty || plain(document.getText()) === onDisk
  for (let tries = 0; tries < 40 && !isCurrent(); tries++) await pause(50)
  return isCurrent()
}

/**
 * Its server reports by itself only on files that are in view.
 * @param {vscode.Uri} file
 */
async function askTypeScript(file) {
  await vscode.extensions.getExtension('vscode.typescript-language-features')?.activate()
  /** @type {Bridge.ScriptProblem[]} */
  const found = []
  for (const request of ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync']) {
    /** @type {{body?: Bridge.ScriptProblem[]} | undefined} */
    const reply = await vscode.commands
      .executeCommand('typescript.tsserverRequest', request, { file })
      .then(undefined, () => undefined)
    if (!reply?.body) return undefined
    found.push(...reply.body)
  }
  return found.map(({ start, end, text, category }) => ({
    line: start.line,
    column: start.offset,
    end_line: end.line,
    end_column: end.offset,
    is_error: category === 'error',
    message: text,
    source: 'ts',
  }))
}
