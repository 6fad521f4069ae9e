/** What temporary chats say on the page. */

export const words = {
  button: { en: 'Temporary chat', zh: '临时对话' },
  starting: { en: 'Starting a temporary chat…', zh: '正在创建临时对话…' },
  reopen: { en: 'Open the new chat', zh: '打开刚创建的对话' },
  notOpened: { en: 'The chat was created, but did not open.', zh: '对话已创建，但未能打开。' },

  restricted: { en: 'Restricted', zh: '受限' },
  unrestricted: { en: 'Tools on', zh: '可用工具' },
  restrictedHint: {
    en: 'No file, shell or plugin tools. The web is allowed, and DSH keeps the transcript.',
    zh: '不能使用文件、shell 和其他插件的工具。可以访问网络，DSH 会保留对话记录。',
  },
  unrestrictedHint: {
    en: 'This chat has tools. DSH’s file tools and shell can write only its own folder; other plugins’ tools are not confined.',
    zh: '此对话启用了工具。DSH 的文件工具和 shell 只能写入它自己的文件夹；其他插件的工具不受此限。',
  },
  fullAccessHint: {
    en: 'This chat has tools and full access, so it can write anywhere.',
    zh: '此对话启用了工具且处于完全访问模式，可以写入任何位置。',
  },
  continue: { en: 'Continue in a project…', zh: '在项目中继续…' },
  continueTitle: { en: 'Continue in a project', zh: '在项目中继续' },
  continueHint: {
    en: 'A copy of this conversation opens there with full tools. Its files, if any, go into a new folder; nothing is overwritten.',
    zh: '此对话的副本将在所选项目中打开，并可使用全部工具。其文件（如有）会放入一个新文件夹，不会覆盖任何内容。',
  },
  noProject: { en: 'Add a workspace in the sidebar first.', zh: '请先在侧栏添加工作区。' },
  go: { en: 'Continue', zh: '继续' },
  copying: { en: 'Copying…', zh: '正在复制…' },

  loading: { en: 'Loading…', zh: '加载中…' },
  empty: {
    en: 'No temporary chats. Nothing here is ever deleted automatically.',
    zh: '没有临时对话。这里的内容不会被自动删除。',
  },
  clean: { en: 'Clean', zh: '清理' },
  cleanSelected: { en: 'Clean selected', zh: '清理所选' },
  stop: { en: 'Stop', zh: '停止' },
  cleanHint: {
    en: 'The folder and its files are deleted for good, and the conversation is archived. DSH cannot delete a transcript: it stays on this computer, with its attachments.',
    zh: '文件夹及其中的文件将被永久删除，对话会被归档。DSH 无法删除对话记录，记录及其附件仍会保留在这台电脑上。',
  },
  /** @param {number} count */
  selectAll: (count) => ({ en: `Select all (${count})`, zh: `全选（${count}）` }),
  /** @param {string[]} titles */
  cleanTitle: ([first, ...others]) =>
    others.length
      ? { en: `Clean ${others.length + 1} chats?`, zh: `清理 ${others.length + 1} 个对话？` }
      : { en: `Clean “${first}”?`, zh: `清理“${first}”？` },
  /** @param {number} count */
  left: (count) => ({ en: `Cleaning: ${count} left…`, zh: `正在清理，还剩 ${count} 个…` }),
}
