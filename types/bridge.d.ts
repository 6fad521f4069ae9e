/** Between the extension and the sidecar. */
declare namespace Bridge {
  type Emit = (event: string, params?: object) => void
  type Problem = {
    line: number
    column: number
    end_line: number
    end_column: number
    is_error: boolean
    message: string
    source: string
  }
  type ScriptProblem = {
    start: { line: number; offset: number }
    end: { line: number; offset: number }
    text: string
    category: string
  }
}
