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
  }
  type Review = {
    branch: string | null
    base: string
    base_name: string | null
    target: string | null
    ahead: number
    behind: number
    commits: { id: string; subject: string; at: string }[]
    files: Change[]
    uncommitted: number
    left_out: string[]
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
  type Task = {
    name: string
    source: string
    whereabouts: Whereabouts
    review?: Review
    checkpoints?: Checkpoint[]
    undoable?: MoveKind | null
  }
  type Outcome = { summary: Text; conflicts?: string[]; resolvable?: boolean; link?: string | null }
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
    'worktrees/checkpoint': Change[]
    'worktrees/commands': {
      commands: SpaceCommand[]
      problem: Text | null
      ports: [number, number]
      included: string[]
    }
    'worktrees/details': Record<string, TaskDetails>
    'worktrees/file-diff': { lines: [number | null, number | null, string][]; note: Text | null }
    'worktrees/ignored': { kept: string[]; dropped: string[] }
    'worktrees/progress': Record<string, Progress>
    'worktrees/review': Task
    'worktrees/size': Record<string, number>
    'worktrees/targets': string[]
    'worktrees/tasks': TaskRow[]
  }
}
