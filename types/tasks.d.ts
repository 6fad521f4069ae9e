/** What the sidecar sends about task spaces. */
declare namespace Atelier {
  type Whereabouts = 'present' | 'removed' | 'missing'
  type Landed = 'empty' | 'open' | 'merged'
  type MoveKind = 'apply' | 'merge' | 'update' | 'commit' | 'rewind' | 'resolve'
  type Change = {
    path: string
    status: string
    renamed_from: string | null
    added: number | null
    removed: number | null
    before: string | null
    after: string | null
    mode: string | null
    uncommitted: boolean
    inherited: boolean
  }
  type FilePage = { files: Change[]; pages: number }
  type Commit = { id: string; subject: string; at: string; inherited: boolean }
  type Undoable = { number: number; kind: MoveKind; obstacle: Text | null; pushed_to: string | null }
  type Review = {
    version: string
    head: string
    tree: string
    inherited: number
    ignored: string[]
    branch: string | null
    base: string
    base_name: string | null
    target: string | null
    ahead: number
    behind: number
    commits: Commit[]
    files: Change[]
    uncommitted: number
    left_out: { path: string; why: Text; can_include: boolean; can_ignore: boolean }[]
    landed: Landed
    operation: string | null
  }
  type Checkpoint = {
    number: number
    cause: 'start' | 'turn' | 'between' | 'rewind'
    prompt: string
    at: string
    files: number
  }
  type AbsentTask = { name: string; source: string; whereabouts: Whereabouts; review?: undefined }
  type PresentTask = Omit<AbsentTask, 'review'> & {
    review: Review
    dropped: string[]
    counts: Record<'files' | 'left_out' | 'ignored' | 'dropped', number>
    checkpoints: Checkpoint[]
    undoable: Undoable[]
    damage: Text[]
  }
  type Outcome = {
    summary: Text
    done: boolean
    conflicts: string[]
    more_conflicts: number
    resolvable: boolean
    link: string | null
  }
  type SpaceCommand = {
    name: 'setup' | 'run'
    text: string
    approved: boolean
    job: {
      outcome: 'running' | 'passed' | 'failed' | 'stopped'
      status: number | null
      output: string
    } | null
  }
  type TaskRow = {
    id: string
    name: string
    path: string
    source: string
    branch: string | null
    created_at: string
    whereabouts: Whereabouts
    conversations: string[]
  }
  type TaskDetails = {
    branch: string | null
    files: number
    uncommitted: number
    landed: Landed | null
    problem: Text | null
  }

  type TaskAnswers = {
    'worktrees/checkpoint': FilePage
    'worktrees/checkpoint-failures': Record<string, Text>
    'worktrees/commands': {
      commands: SpaceCommand[]
      problem: Text | null
      ports: [number, number]
      included: string[]
    }
    'worktrees/details': Record<string, TaskDetails>
    'worktrees/file-diff': { lines: [number | null, number | null, string][]; note: Text | null }
    'worktrees/files': FilePage
    'worktrees/progress': Record<string, Progress & { cancellable: boolean }>
    'worktrees/removal': Record<'kept' | 'dropped' | 'unsaved', string[]>
    'worktrees/review': AbsentTask | PresentTask
    'worktrees/size': Record<string, number>
    'worktrees/sole-copies': string[]
    'worktrees/surplus': {
      surplus: { version: string; count: number; commits: Commit[]; files: Change[] }
      files: number
    }
    'worktrees/targets': string[]
    'worktrees/tasks': TaskRow[]
  }
}
