/** What experts say on the page. */

export const words = {
  experts: { en: 'Experts', zh: '专家' },
  expert: { en: 'Expert', zh: '专家' },
  capsuleHint: { en: 'Give this conversation a role and skills', zh: '为此对话指定角色和技能' },
  search: { en: 'Search experts…', zh: '搜索专家（支持拼音）…' },
  none: { en: 'No expert', zh: '不使用专家' },
  queued: { en: 'queued', zh: '排队中' },
  queuedHint: { en: 'The switch takes effect when this turn ends.', zh: '本轮结束后切换生效。' },
  dropped: { en: 'role ignored', zh: '角色未生效' },
  droppedHint: {
    en: 'This conversation’s preset ignores roles. Start one under another preset.',
    zh: '此对话的预设会忽略角色，请用其他预设新建对话。',
  },
  unavailable: { en: 'unavailable', zh: '不可用' },
  fromRepository: { en: 'From the repository', zh: '来自仓库' },
  noneYet: {
    en: 'No experts yet. Install or create one in Settings → Experts.',
    zh: '还没有专家。请在“设置 → 专家”中安装或创建。',
  },
  noMatch: { en: 'No expert matches', zh: '没有匹配的专家' },
  loading: { en: 'Loading…', zh: '加载中…' },

  market: { en: 'Market', zh: '市场' },
  mine: { en: 'My experts', zh: '我的专家' },
  sources: { en: 'Sources', zh: '来源' },
  refresh: { en: 'Refresh', zh: '刷新' },
  create: { en: 'Create an expert', zh: '创建专家' },
  addSource: { en: 'Add a source', zh: '添加来源' },
  emptyMarket: {
    en: 'No packages were found. Experts that you summon in WorkBuddy show up here. Without WorkBuddy, add a folder or a git URL that holds Claude Code plugins, subagents or skills, or write your own.',
    zh: '没有找到专家包。在 WorkBuddy 中召唤过的专家会显示在这里。如果没有 WorkBuddy，可以添加包含 Claude Code 插件、子智能体或技能的文件夹或 git 地址，也可以自己创建。',
  },
  emptyMine: {
    en: 'Install an expert from the market, or create one.',
    zh: '从市场安装专家，或自己创建一个。',
  },
  allCategories: { en: 'All categories', zh: '全部分类' },
  allStates: { en: 'Any state', zh: '全部状态' },
  available: { en: 'Not installed', zh: '未安装' },
  installed: { en: 'Installed', zh: '已安装' },
  update: { en: 'Update available', zh: '有更新' },
  broken: { en: 'Broken', zh: '已损坏' },
  lead: { en: 'Lead', zh: '主理人' },
  skillsOnly: { en: 'Skills only', zh: '仅技能' },

  back: { en: 'Back', zh: '返回' },
  install: { en: 'Install', zh: '安装' },
  installTeam: { en: 'Install the team', zh: '安装整个团队' },
  doUpdate: { en: 'Update', zh: '更新' },
  repair: { en: 'Repair', zh: '修复' },
  uninstall: { en: 'Uninstall', zh: '卸载' },
  edit: { en: 'Edit', zh: '编辑' },
  duplicate: { en: 'Duplicate', zh: '创建副本' },
  team: { en: 'Team', zh: '团队' },
  skills: { en: 'Skills', zh: '技能' },
  onlyTools: { en: 'Limited to these tools', zh: '仅限以下工具' },
  shortcomings: { en: 'What will not work in DSH', zh: '在 DSH 中无法使用的部分' },
  uninstallHint: {
    en: 'Its folder is removed, and so are its team’s. A folder that you have edited is set aside, not deleted.',
    zh: '将移除它及其所在团队的文件夹。你改动过的文件夹会另行保留，不会删除。',
  },
  conflicts: { en: 'These files differ from the package', zh: '这些文件与专家包不一致' },
  conflictsHint: {
    en: 'All other changes are taken either way. If you take the package’s, your folder is kept as a backup.',
    zh: '无论如何选择，其他更新都会应用。若采用专家包的版本，你的文件夹会保留为备份。',
  },
  keepMine: { en: 'Keep mine', zh: '保留我的' },
  takeNew: { en: 'Take the package’s', zh: '采用专家包的' },
  /** @param {number} count */
  modelText: (count) => ({
    en: `What the model gets (${count.toLocaleString('en')} characters)`,
    zh: `模型将收到的内容（${count.toLocaleString('zh')} 个字符）`,
  }),
  /** @param {string} name */
  uninstallTitle: (name) => ({ en: `Uninstall ${name}?`, zh: `卸载 ${name}？` }),
  /** @param {string} paths */
  backups: (paths) => ({ en: `Your earlier files are kept in ${paths}`, zh: `原来的文件保留在 ${paths}` }),
  /** @param {string} name */
  copyOf: (name) => ({ en: `${name} copy`, zh: `${name} 副本` }),

  name: { en: 'Name', zh: '名称' },
  description: { en: 'Description', zh: '简介' },
  role: { en: 'Role', zh: '角色设定' },
  roleHint: { en: 'You are…', zh: '你是……' },
  tools: { en: 'Allowed tools', zh: '允许的工具' },
  toolsHint: {
    en: 'Empty for all, or for example: read, grep, glob',
    zh: '留空表示不限制，例如：read, grep, glob',
  },
  save: { en: 'Save', zh: '保存' },
  cancel: { en: 'Cancel', zh: '取消' },

  sourceHint: { en: 'A folder’s full path, or a git URL', zh: '文件夹的完整路径，或 git 地址' },
  add: { en: 'Add', zh: '添加' },
  remove: { en: 'Remove', zh: '移除' },
  pickedUp: { en: 'It is read as soon as it appears.', zh: '一旦出现便会自动读取。' },
  sourcePath: { en: 'WorkBuddy’s experts folder', zh: 'WorkBuddy 专家文件夹' },
  dshHome: { en: 'Keep installed experts under', zh: '已安装专家的主目录' },
  dshHomeHint: { en: 'Empty for DSH’s home', zh: '留空则使用 DSH 主目录' },
  defaultHint: { en: 'Empty for the default', zh: '留空则使用默认位置' },
  roots: { en: 'Other folders of ready-made experts', zh: '其他存放现成专家的文件夹' },
  rootsHint: { en: 'A folder’s full path', zh: '文件夹的完整路径' },
  trustAndAdd: { en: 'Trust and add', zh: '信任并添加' },
  /** @param {number} count */
  cardCount: (count) => ({ en: `${count} card${count === 1 ? '' : 's'}`, zh: `${count} 张卡片` }),
  /** @param {number} count */
  warningCount: (count) => ({ en: `${count} warning${count === 1 ? '' : 's'}`, zh: `${count} 条警告` }),
}
