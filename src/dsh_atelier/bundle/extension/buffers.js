/** What only the editor knows: tabs, the selection and unsaved text. Read at the moment of asking. */
const { setTimeout: pause } = require('node:timers/promises')
const vscode = require('vscode')

/** VS Code backs a buffer up a second or two after its last change, and says nothing when it has. */
const BACKUP_MS = 3000
const FROZEN_PAGE_MS = 500

/** @param {vscode.Uri} uri */
const isUsers = (uri) => ['file', 'untitled'].includes(uri.scheme)

/** @param {vscode.Uri} uri */
const identify = (uri) =>
  uri.scheme === 'file' ? { path: uri.fsPath, untitled: null } : { path: null, untitled: uri.path }

/** @param {vscode.Selection} selection */
function linesOf({ start, end }) {
  // A selection of whole lines ends at the start of the next.
  return {
    first: start.line + 1,
    last: end.character === 0 && end.line > start.line ? end.line : end.line + 1,
  }
}

const unsaved = () => vscode.workspace.textDocuments.filter(({ uri, isDirty }) => isDirty && isUsers(uri))
const tabs = () =>
  vscode.window.tabGroups.all.flatMap((group) =>
    group.tabs.flatMap(({ input, isDirty }) => {
      const uri =
        input instanceof vscode.TabInputTextDiff
          ? input.modified
          : /** @type {{uri?: vscode.Uri}} */ (input)?.uri
      return uri && isUsers(uri) ? { uri, isDirty } : []
    }),
  )
/** @param {{uri: vscode.Uri}[]} items */
const pathsOf = (items) => [...new Set(items.flatMap(({ uri }) => identify(uri).path ?? []))]
// A restored tab can be dirty before its document is loaded.
const unsavedPaths = () => pathsOf([...unsaved(), ...tabs().filter(({ isDirty }) => isDirty)])

/**
 * Messages from the page arrive in order, so after one round trip we know of every key that it has seen.
 * @template Params, Result
 * @param {(params: Params) => Result} read
 */
const upToDate = (read) => async (/** @type {Params} */ params) => {
  await Promise.race([vscode.commands.executeCommand('noop'), pause(FROZEN_PAGE_MS)])
  return read(params)
}

/** @param {{most: number}} params */
function describe({ most }) {
  const editor = vscode.window.activeTextEditor
  return {
    tabs: tabs().map(({ uri }) => identify(uri)),
    unsaved: unsaved().map((document) => ({
      ...identify(document.uri),
      text: document.getText().slice(0, most),
    })),
    active:
      editor && isUsers(editor.document.uri)
        ? {
            ...identify(editor.document.uri),
            ...linesOf(editor.selection),
            text: editor.document.getText(editor.selection).slice(0, most),
          }
        : null,
  }
}

/**
 * @param {vscode.ExtensionContext} context
 * @param {Bridge.Emit} emit
 */
function watchBuffers(context, emit) {
  let changedAt = 0
  let told = ''
  function tellUnsaved() {
    const paths = unsavedPaths()
    if (told !== JSON.stringify(paths)) emit('unsaved', { paths })
    told = JSON.stringify(paths)
  }
  /** @param {vscode.TextDocument | undefined} document */
  const shown = (document) => document?.uri.scheme === 'file' && emit('shown', { path: document.uri.fsPath })
  context.subscriptions.push(
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.isDirty) changedAt = Date.now()
      tellUnsaved()
    }),
    vscode.window.tabGroups.onDidChangeTabs(tellUnsaved),
    vscode.workspace.onDidSaveTextDocument(shown),
    vscode.window.onDidChangeActiveTextEditor((editor) => shown(editor?.document)),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && emit('focused')),
  )
  tellUnsaved()
  shown(vscode.window.activeTextEditor?.document)

  return {
    context: upToDate(describe),
    unsavedPaths: upToDate(unsavedPaths),
    interestingPaths: () =>
      pathsOf([
        ...tabs(),
        ...vscode.languages.getDiagnostics().flatMap(([uri, found]) => (found.length ? { uri } : [])),
      ]),
    backedUp: upToDate(() => pause(Math.max(0, changedAt + BACKUP_MS - Date.now()))),
  }
}

module.exports = { watchBuffers, identify, linesOf, isUsers }
