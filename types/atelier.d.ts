/** What the sidecar sends. The Python models are the source; these mirror them. */
declare namespace Atelier {
  type Text = { en: string; zh: string }
  type Refresh = { route?: string; conversation?: string | null }
  type Progress = { step: Text; percent: number | null }

  type Route = { name: string; maxBytes: number; alias: string | null }
  type Command = { name: string; description: string; hint: string | null }
  type Declarations = { routes: Route[]; commands: Command[] }

  type Setup = {
    cwd: string | null
    root: string | null
    read_only: boolean
    protected: { path: string; instead: string | null }[]
    preset: string | null
    open_preset: boolean
    context: string
    hooks: boolean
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
  }
  type Branches = { local: string[]; remote: string[] }
  type PullResult = { ok: boolean; summary: Text }

  type Chat = { name: string; title: string | null; created_at: string }

  /** The routes that pages follow. */
  type Answers = {
    'drafts/unsent': { text: string } | null
    'settings/read': { name: string; title: Text; summary: Text; values: { enabled: boolean } }[]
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
