/** Showing a file, a diff or problems. */
const { randomUUID } = require('node:crypto')
const { basename } = require('node:path')
const vscode = require('vscode')

const SCHEME = 'dsh-before'
const MOST_EARLIER_TEXTS = 30

/** @param {vscode.ExtensionContext} context */
exports.registerViews = (context) => {
  /** @type {Map<string, string>} */
  const earlierTexts = new Map()
  const collection = vscode.languages.createDiagnosticCollection('dsh-atelier')
  context.subscriptions.push(
    collection,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => earlierTexts.get(query),
    }),
  )

  return {
    /** @param {{path: string, line: number | null}} params */
    async show({ path, line }) {
      const selection = line
        ? new vscode.Range(Math.max(0, line - 1), 0, Math.max(0, line - 1), 0)
        : undefined
      await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(path), { selection })
    },

    /** @param {{path: string, before: string}} params */
    async showDiff({ path, before }) {
      // A fresh key each time, or VS Code would show the text that it has cached.
      const key = randomUUID()
      earlierTexts.set(key, before)
      if (earlierTexts.size > MOST_EARLIER_TEXTS) earlierTexts.delete([...earlierTexts.keys()][0])
      const file = vscode.Uri.file(path)
      // Never beside: making a group takes the focus. While the user works here, it waits behind their tab.
      const { tabGroups, state } = vscode.window
      const unread = tabGroups.activeTabGroup.tabs.filter(
        ({ input, isActive, isDirty }) =>
          input instanceof vscode.TabInputTextDiff &&
          input.original.scheme === SCHEME &&
          !isActive &&
          !isDirty,
      )
      await tabGroups.close(unread, true)
      const options = { preserveFocus: true, preview: !state.focused, background: state.focused }
      await vscode.commands.executeCommand(
        'vscode.diff',
        file.with({ scheme: SCHEME, query: key }),
        file,
        `${basename(path)} (DSH)`,
        options,
      )
    },

    /** @param {{path: string, problems: Bridge.Problem[]}} params */
    showProblems({ path, problems }) {
      const diagnostics = problems.map(
        ({ line, column, end_line, end_column, is_error, message, source }) => {
          const range = new vscode.Range(line - 1, column - 1, end_line - 1, end_column - 1)
          const severity = is_error ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning
          return Object.assign(new vscode.Diagnostic(range, message, severity), { source })
        },
      )
      collection.set(vscode.Uri.file(path), diagnostics)
    },
  }
}
