/** What the sidecar sends. The Python models are the source; these mirror them. */
declare namespace Atelier {
  type Text = { en: string; zh: string }
  type Refresh = { route?: string; conversation?: string | null }
  type Progress = { step: Text; percent: number | null }

  type Route = { name: string; maxBytes: number; alias: string | null }
  type Command = { name: string; description: string; hint: string | null }
  type Tool = { name: string; description: string; parameters: object; offeredOnly: boolean }
  type Declarations = { routes: Route[]; commands: Command[]; tools: Tool[] }

  type Setup = {
    cwd: string | null
    root: string | null
    read_only: boolean
    protected: { path: string; instead: string | null }[]
    variables: Record<string, string>
    preset: string | null
    open_preset: boolean
    role: string | null
    context: string
    hooks: boolean
    command_hooks?: boolean
  }
  type Role = {
    text: string
    has_variables: boolean
    skills: {
      name: string
      description: string
      content: string
      folder: string
      for_model: boolean
      for_user: boolean
    }[]
    allow: string[] | null
    deny: string[]
    offers: string[]
  }
  type Config = {
    managedFolders: { name: string; feature: string; preset?: string }[]
    closedPresets: Record<string, string[]>
  }
  type SetupFile = { parts: Record<string, Setup>; setup: Setup; bubblewrap: string[]; seatbelt: string }

  type WorktreeRequest = { ref: string | null; new_branch: string | null; carry: boolean }
  type WorktreeState = {
    enabled: boolean
    mode: 'local' | 'armed' | 'active' | 'failed'
    request: WorktreeRequest | null
    problem: Text | null
    notes: Text[]
    progress: Progress | null
    confinable: boolean
    path: string
    unavailable: Text | null
    current: string | null
    label: string | null
    suggested_branch: string | null
    space: string | null
    removed: boolean
    offers_setup: boolean
  }
  type Branches = { local: string[]; remote: string[] }
  type PullResult = { ok: boolean; summary: Text }

  type Chat = { name: string; title: string | null; created_at: string }

  type ExpertCard = {
    key: string
    look: {
      title: Text
      description: Text
      nickname: Text | null
      emoji: string
      prompts: Text[]
      team: Text | null
      leads: boolean
    }
    category: Text
    avatar: string | null
    state: 'available' | 'installed' | 'update' | 'broken' | null
    problem: Text | null
    origin?: 'home' | 'root' | 'project'
    removable?: boolean
    skills_only?: boolean
  }
  type ExpertDetail = ExpertCard & {
    folder: string
    team: Text[]
    notes: Text[]
    allow: string[]
    skills: { name: string; description: string }[]
    text: string
    refused?: boolean
    form?: { title: string; description: string; role: string; allow: string[] }
    revision?: string
  }
  type ExpertState = { enabled: boolean; queued: boolean; dropped?: boolean; expert: ExpertCard | null }
  type ExpertOutcome = { changed: string[]; conflicts: string[]; backups: string[] }
  type ExpertSource = {
    address: string
    kind: string
    cards: number
    problem: Text | null
    missing: boolean
    warnings: Text[]
    warning_count: number
  }

  /** Of every feature; each has `enabled` and its own. */
  type SettingValues = {
    enabled: boolean
    sourcePath?: string
    dshHome?: string
    roots?: { path: string; trust: 'user' }[]
    fullscreenOnOpen?: boolean
    preload?: boolean
    showDiffs?: boolean
    claimExtensions?: string[]
    secretGlobs?: string[]
    serving?: 'port' | 'mount'
    port?: number
    installPath?: string
    mirror?: string
    spareMegabytes?: number
    spareDays?: number
  }
  type EditorAddress = { port: number | null; page: string; folder: string; run: number }
  type EditorQuestion = { id: string; place: string; quote: string; fix: boolean }

  /** The routes that pages follow. */
  type Answers = TaskAnswers & {
    'commands/reply': { kind: string; text: Text } | null
    'drafts/unsent': { text: string } | null
    'editor/address': EditorAddress | null
    'editor/progress': Progress | null
    'editor/question': EditorQuestion | null
    'experts/expert': ExpertDetail
    'experts/list': ExpertCard[]
    'experts/market': {
      cards: ExpertCard[]
      total: number
      page: number
      pages: number
      categories: { id: string; name: Text }[]
    }
    'experts/offer': ExpertDetail
    'experts/progress': Progress | null
    'experts/sources': ExpertSource[]
    'experts/state': ExpertState
    'helper/status': Trouble | null
    'settings/notices': Notice[]
    'settings/read': {
      name: string
      title: Text
      summary: Text
      values: SettingValues
    }[]
    'tempchat/list': Chat[]
    'tempchat/sizes': Record<string, number>
    'tempchat/state': { restricted: boolean; root: string } | null
    'worktrees/branches': Branches
    'worktrees/dirty': boolean
    'worktrees/marks': Record<string, string>
    'worktrees/pull-progress': Progress | null
    'worktrees/state': WorktreeState
  }
}
