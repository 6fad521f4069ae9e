/** What the editor says on the page. */

export const words = {
  editor: { en: 'Editor', zh: '编辑器' },
  open: { en: 'Open editor', zh: '打开编辑器' },
  guide: { en: 'VS Code on this conversation’s folder', zh: '在此对话的文件夹中打开 VS Code' },
  starting: { en: 'Loading VS Code…', zh: '正在加载 VS Code…' },
  retry: { en: 'Retry', zh: '重试' },
  remote: {
    en: 'The editor’s own port is only reachable on DSH’s machine. In Settings → Atelier, serve it through DSH.',
    zh: '编辑器的独立端口只能在 DSH 所在的电脑上访问。请在“设置 → Atelier”中改为通过 DSH 提供。',
  },

  ask: { en: 'Ask DSH', zh: '询问 DSH' },
  placeholder: { en: 'Ask about this code…', zh: '就这段代码提问…' },
  fixThis: { en: 'Fix this problem.', zh: '请修复这个问题。' },
  /** @param {number} count */
  goesAlong: (count) => ({
    en: `Sent with your question (${count} characters)`,
    zh: `将随问题发送（${count} 个字符）`,
  }),
  send: { en: 'Send', zh: '发送' },
  close: { en: 'Close', zh: '关闭' },
  notSent: { en: 'The question could not be sent.', zh: '问题未能发送。' },
  thinking: { en: 'Thinking', zh: '思考过程' },
  working: { en: 'Working…', zh: '处理中…' },
  allowOnce: { en: 'Allow once', zh: '允许一次' },
  reject: { en: 'Reject', zh: '拒绝' },
  answerInChat: {
    en: 'The agent has a question. Answer it in the conversation.',
    zh: '智能体有问题需要你在对话中回答。',
  },
  copy: { en: 'Copy', zh: '复制' },
  copied: { en: 'Copied', zh: '已复制' },
  footnotes: { en: 'Footnotes', zh: '脚注' },

  upgrade: {
    en: 'This DSH has no right sidebar for the editor. Upgrade DSH to use it.',
    zh: '此版本的 DSH 没有可供编辑器使用的右侧栏，请升级 DSH。',
  },
  fullscreenOnOpen: { en: 'Open in fullscreen', zh: '打开时全屏' },
  preload: { en: 'Load hidden in advance, once you have used it', zh: '使用过之后，提前在后台加载' },
  showDiffs: { en: 'Show a diff after the agent writes a file', zh: '智能体写入文件后显示差异' },
  serving: { en: 'Serve through DSH, at /code-server', zh: '通过 DSH 提供（/code-server）' },
  servingHint: {
    en: 'Needed from another machine. VS Code extensions then share DSH’s origin, and can use its API. Save your files first: unsaved edits stay with the old address.',
    zh: '从其他电脑访问时需要开启。此时 VS Code 扩展与 DSH 同源，可以调用 DSH 的接口。请先保存文件：未保存的改动只属于原来的地址。',
  },
  claimExtensions: { en: 'File types that open in the editor', zh: '在编辑器中打开的文件类型' },
  secretGlobs: {
    en: 'Secret files, which the editor never gives to the model',
    zh: '机密文件（编辑器不会提供给模型）',
  },
  port: { en: 'Own port', zh: '独立端口' },
  installPath: { en: 'An existing code-server install', zh: '已有的 code-server 安装目录' },
  mirror: { en: 'Mirror of conda-forge', zh: 'conda-forge 镜像' },
  defaultHint: { en: 'Empty for the default', zh: '留空则使用默认值' },
  listHint: { en: 'Separated by spaces', zh: '以空格分隔' },
  save: { en: 'Save', zh: '保存' },
}
