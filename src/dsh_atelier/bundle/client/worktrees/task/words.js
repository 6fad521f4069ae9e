/** What the Task tab and the Tasks page say. */

/** @param {number} count */
const files = (count) => ({
  en: `${count.toLocaleString('en')} file${count === 1 ? '' : 's'}`,
  zh: `${count} 个文件`,
})

/** @param {number} count */
const commits = (count) => ({
  en: `${count.toLocaleString('en')} commit${count === 1 ? '' : 's'}`,
  zh: `${count} 个提交`,
})

/** @type {Record<Atelier.MoveKind, Atelier.Text>} */
const MOVES = {
  apply: { en: 'apply', zh: '应用' },
  merge: { en: 'merge', zh: '合并' },
  update: { en: 'update', zh: '更新' },
  commit: { en: 'commit', zh: '提交' },
  rewind: { en: 'rewind', zh: '回退' },
  resolve: { en: 'conflict markers', zh: '冲突标记' },
}

/** @type {Record<string, Atelier.Text>} */
const MODES = {
  160000: { en: 'This is a submodule.', zh: '这是一个子模块。' },
  120000: { en: 'This is a symbolic link.', zh: '这是一个符号链接。' },
}

export const words = {
  task: { en: 'Task', zh: '任务' },
  open: { en: 'Review task', zh: '审阅任务' },
  guide: { en: 'Review and land the work in this task space', zh: '审阅并合入此任务空间中的工作' },
  filesLabel: {
    en: 'This is the main checkout, not this conversation’s task space. See the Task tab or the editor.',
    zh: '这里是主检出，不是此对话的任务空间。请查看“任务”标签页或编辑器。',
  },
  changesLabel: {
    en: 'Changes made by shell commands show only in the Task tab.',
    zh: 'shell 命令所做的改动只在“任务”标签页中显示。',
  },
  loading: { en: 'Loading…', zh: '加载中…' },
  working: { en: 'Working…', zh: '处理中…' },
  cancel: { en: 'Cancel', zh: '取消' },
  dismiss: { en: 'Dismiss', zh: '知道了' },
  refresh: { en: 'Refresh', zh: '刷新' },
  save: { en: 'Save', zh: '保存' },
  noSpace: {
    en: 'This conversation has no task space. Type /worktree to give it one.',
    zh: '此对话没有任务空间。输入 /worktree 即可创建。',
  },
  isRemoved: {
    en: 'This task space was removed. Its work is kept.',
    zh: '此任务空间已被移除，其中的工作仍然保留。',
  },
  isMissing: { en: 'This task space’s folder has vanished.', zh: '此任务空间的文件夹已丢失。' },
  turnRunning: { en: 'Actions wait until the turn has ended.', zh: '本轮结束后才能执行操作。' },
  /** @param {string} name */
  operation: (name) => ({ en: `A ${name} is under way here.`, zh: `这里正在进行 ${name}。` }),
  /** @param {Atelier.Review} review */
  standing: ({ ahead, behind, base, base_name }) =>
    base_name
      ? {
          en: `${ahead} ahead of ${base_name}, ${behind} behind`,
          zh: `领先 ${base_name} ${ahead} 个提交，落后 ${behind} 个`,
        }
      : { en: `${ahead} ahead of ${base.slice(0, 8)}`, zh: `领先 ${base.slice(0, 8)} ${ahead} 个提交` },
  files,
  /** @param {number} count */
  more: (count) => ({ en: `and ${count} more`, zh: `另有 ${count} 项` }),

  changes: { en: 'Changes', zh: '改动' },
  commits: { en: 'Commits', zh: '提交记录' },
  checkpoints: { en: 'Checkpoints', zh: '检查点' },
  commands: { en: 'Run', zh: '运行' },
  noChanges: { en: 'Nothing differs from the base.', zh: '与基础版本相比没有改动。' },
  noCommits: { en: 'No commits beyond the base.', zh: '基础版本之后没有提交。' },
  noCheckpoints: {
    en: 'Each turn that changes files leaves a checkpoint.',
    zh: '每轮修改了文件的对话都会留下一个检查点。',
  },
  leftOut: {
    en: 'Left out. This is not applied, committed or merged:',
    zh: '以下内容未包含在内，不会被应用、提交或合并：',
  },
  include: { en: 'Include', zh: '包含' },
  ignore: { en: 'Ignore', zh: '忽略' },
  ignored: {
    en: 'Ignored by git, so it stays in the task space:',
    zh: '以下内容被 git 忽略，会留在任务空间中：',
  },
  droppedSinceApply: {
    en: 'Applied earlier and dropped since. Apply takes it back:',
    zh: '以下内容先前已应用，此后被任务放弃。再次应用会将其撤回：',
  },
  inherited: { en: 'inherited', zh: '继承' },
  /** @param {Atelier.Review} review */
  inheritedCommits: ({ inherited, base_name }) => ({
    en: `The task began on ${commits(inherited).en} that ${base_name} lacks. Inherited changes land with it.`,
    zh: `此任务基于 ${base_name} 还没有的 ${commits(inherited).zh}，继承的改动会随它一起合入。`,
  }),
  checkpointFailed: { en: 'No checkpoint could be taken', zh: '未能创建检查点' },
  /** @param {Atelier.Text} reason */
  checkpointFailedWith: (reason) => ({
    en: `No checkpoint could be taken, so the latest changes cannot be rewound to. ${reason.en}`,
    zh: `未能创建检查点，因此无法回退到最近的改动。${reason.zh}`,
  }),
  filterFiles: { en: 'Filter files', zh: '筛选文件' },
  uncommitted: { en: 'uncommitted', zh: '未提交' },
  /** @param {string} mode */
  mode: (mode) => MODES[mode] ?? { en: `Its mode is now ${mode}.`, zh: `文件模式变为 ${mode}。` },
  cause: {
    start: { en: 'Before the first turn', zh: '第一轮之前' },
    turn: { en: 'A turn', zh: '一轮对话' },
    between: { en: 'Changes between turns', zh: '两轮之间的改动' },
    rewind: { en: 'Rewind', zh: '回退' },
  },
  rewind: { en: 'Rewind files to here', zh: '将文件回退到此处' },

  commitFiles: { en: 'Commit…', zh: '提交…' },
  commit: { en: 'Commit', zh: '提交' },
  /** @param {number} count */
  commitTitle: (count) => ({ en: `Commit ${files(count).en}`, zh: `提交 ${files(count).zh}` }),
  message: { en: 'Commit message', zh: '提交说明' },
  optionalMessage: { en: 'Commit message (optional)', zh: '提交说明（可选）' },
  runHooks: { en: 'Run git hooks', zh: '运行 git 钩子' },
  hooksHint: {
    en: 'They run outside the sandbox, and the agent may have edited them.',
    zh: '钩子在沙箱之外运行，而且可能被智能体修改过。',
  },
  apply: { en: 'Apply to main checkout', zh: '应用到主检出' },
  mergeInto: { en: 'Merge…', zh: '合并…' },
  merge: { en: 'Merge', zh: '合并' },
  mergeTitle: { en: 'Merge into a branch', zh: '合并到分支' },
  target: { en: 'Branch to merge into', zh: '目标分支' },
  squash: { en: 'Squash into one commit', zh: '压缩为一个提交' },
  /** @param {number} count */
  commitsFirst: (count) => ({
    en: `What is uncommitted in the task space (${files(count).en}) is committed first.`,
    zh: `任务空间中未提交的 ${files(count).zh}会先被提交。`,
  }),
  moreActions: { en: 'More', zh: '更多' },
  newBranch: { en: 'Create branch…', zh: '创建分支…' },
  branchTitle: { en: 'Create a branch here', zh: '在此创建分支' },
  branchName: { en: 'Name of the new branch', zh: '新分支的名称' },
  create: { en: 'Create', zh: '创建' },
  /** @param {string | null} base */
  update: (base) => ({
    en: `Update from ${base ?? 'the base'}`,
    zh: `从${base ? ` ${base} ` : '基础分支'}更新`,
  }),
  push: { en: 'Push', zh: '推送' },
  pushNeedsBranch: { en: 'Push (needs a branch)', zh: '推送（需要先创建分支）' },
  pullRequest: { en: 'Open a pull request', zh: '创建拉取请求' },
  /** @param {Atelier.MoveKind} kind */
  undo: (kind) => ({ en: `Undo ${MOVES[kind].en}`, zh: `撤销${MOVES[kind].zh}` }),
  /** @param {Atelier.MoveKind} kind */
  undoEarlier: (kind) => ({ en: `Undo the earlier ${MOVES[kind].en}`, zh: `撤销较早的${MOVES[kind].zh}` }),
  pushedTitle: { en: 'Undo something that was pushed?', zh: '要撤销已推送的内容吗？' },
  /** @param {string} remote */
  pushedHint: (remote) => ({
    en: `${remote} has it already, and keeps it. An undo takes it back only on this computer.`,
    zh: `${remote} 已包含这些内容，且不会改变。撤销只在本机生效。`,
  }),
  outdated: {
    en: 'The task has changed since you opened this. Close it and review again; your message is kept.',
    zh: '打开此对话框之后，任务又有变化。请关闭后重新审阅，已输入的说明会保留。',
  },
  /**
   * @param {string} branch
   * @param {number} commitCount
   * @param {number} fileCount
   */
  surplus: (branch, commitCount, fileCount) => ({
    en: `Beyond what you reviewed, ${branch} would get ${commits(commitCount).en}, with changes to ${files(fileCount).en}:`,
    zh: `除了你审阅过的内容，${branch} 还会得到 ${commits(commitCount).zh}，涉及 ${files(fileCount).zh}：`,
  }),
  /** @param {string} reason */
  refused: (reason) => ({ en: `Nothing was changed. ${reason}:`, zh: `未做任何改动。${reason}：` }),
  resolve: { en: 'Have the agent resolve them', zh: '让智能体解决' },

  command: { setup: { en: 'Setup command', zh: 'setup 命令' }, run: { en: 'Run command', zh: 'run 命令' } },
  noCommands: {
    en: 'To install and start the project here, put “setup:” and “run:” commands in a file .dsh-atelier.yml at the top of the repository.',
    zh: '要在此安装并启动项目，请在仓库顶层的 .dsh-atelier.yml 中写入“setup:”和“run:”命令。',
  },
  start: { en: 'Start', zh: '启动' },
  stop: { en: 'Stop', zh: '停止' },
  outcome: {
    running: { en: 'Running…', zh: '运行中…' },
    passed: { en: 'Finished', zh: '已完成' },
    stopped: { en: 'Stopped', zh: '已停止' },
  },
  /** @param {number | null} status */
  failedWith: (status) => ({ en: `Failed with status ${status}`, zh: `失败，退出码 ${status}` }),
  approveTitle: { en: 'Run this command?', zh: '要运行此命令吗？' },
  approveHint: {
    en: 'It runs outside the sandbox, with any scripts of the task space that it calls. Your approval holds for this exact text in this repository; an approved setup command runs in each new space.',
    zh: '它连同所调用的任务空间中的脚本都在沙箱之外运行。批准仅对此仓库中的这段文本有效；已批准的 setup 命令会在每个新任务空间中运行。',
  },
  approve: { en: 'Approve and run', zh: '批准并运行' },
  ports: { en: 'Ports', zh: '端口' },
  /**
   * @param {number} first
   * @param {number} last
   */
  portRange: (first, last) => ({
    en: `${first} to ${last}. Commands and the agent get the first as $PORT and $ATELIER_PORT.`,
    zh: `${first} 至 ${last}。命令和智能体可通过 $PORT 和 $ATELIER_PORT 取得第一个。`,
  }),
  included: { en: 'Ignored files copied in', zh: '已复制的被忽略文件' },
  noneIncluded: { en: 'None. Name them in .worktreeinclude.', zh: '无。可在 .worktreeinclude 中指定。' },

  tasks: { en: 'Tasks', zh: '任务空间' },
  search: { en: 'Search tasks', zh: '搜索任务' },
  noTasks: {
    en: 'No task spaces yet. Choose Worktree when you start a conversation.',
    zh: '还没有任务空间。开始对话时选择“Worktree 模式”即可创建。',
  },
  noMatch: { en: 'No task matches.', zh: '没有匹配的任务。' },
  detached: { en: 'no branch', zh: '无分支' },
  merged: { en: 'Merged', zh: '已合并' },
  unmerged: { en: 'Not merged', zh: '未合并' },
  removed: { en: 'Removed', zh: '已移除' },
  missing: { en: 'Folder missing', zh: '文件夹丢失' },
  /** @param {Atelier.TaskDetails} details */
  changed: ({ files: count, uncommitted }) => ({
    en: count
      ? `${files(count).en} changed${uncommitted ? `, ${uncommitted} uncommitted` : ''}`
      : 'no changes',
    zh: count ? `${files(count).zh}有改动${uncommitted ? `，${uncommitted} 个未提交` : ''}` : '无改动',
  }),
  openChat: { en: 'Open', zh: '打开' },
  startChat: { en: 'Start conversation', zh: '开始对话' },
  removeSpace: { en: 'Remove task space…', zh: '移除任务空间…' },
  removeRow: { en: 'Remove…', zh: '移除…' },
  remove: { en: 'Remove', zh: '移除' },
  /** @param {string} name */
  removeTitle: (name) => ({ en: `Remove “${name}”?`, zh: `要移除“${name}”吗？` }),
  removeHint: {
    en: 'Its commits, staged and uncommitted work are kept, and come back when you restore it.',
    zh: '其中的提交、已暂存和未提交的工作都会保留，恢复时全部回来。',
  },
  kept: { en: 'Ignored files that are kept', zh: '会保留的被忽略文件' },
  dropped: { en: 'Dependencies and caches that are deleted', zh: '会删除的依赖和缓存' },
  unsaved: {
    en: 'The editor has unsaved text in these files. Save it first, or it is not in the snapshot.',
    zh: '编辑器中的以下文件还有未保存的内容。请先保存，否则它不会进入快照。',
  },
  soleCopies: {
    en: 'These submodules or nested repositories have commits that exist nowhere else. They are lost too.',
    zh: '以下子模块或嵌套仓库中有些提交只存在于此处，也将一并丢失。',
  },
  restore: { en: 'Restore', zh: '恢复' },
  purgeSpace: { en: 'Purge…', zh: '清除…' },
  purge: { en: 'Purge for good', zh: '彻底清除' },
  /** @param {string} name */
  purgeTitle: (name) => ({ en: `Purge “${name}”?`, zh: `要清除“${name}”吗？` }),
  purgeHint: {
    en: 'Its uncommitted work, its ignored files, its checkpoints and any commits that no branch holds are lost. This cannot be undone.',
    zh: '其中未提交的工作、被忽略的文件、检查点以及不属于任何分支的提交都将丢失，且无法撤销。',
  },
  spareMegabytes: {
    en: 'Disk for spare checkouts, in MB (0 for none)',
    zh: '备用检出可占用的磁盘空间（MB，0 表示不使用）',
  },
  spareDays: { en: 'Days to keep an unused spare checkout', zh: '未使用的备用检出保留天数' },
}
