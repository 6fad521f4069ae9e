/** What Settings is told about the installation. */
declare namespace Atelier {
  type Notice = { text: Text; command?: string | null }
  /** Why there is no sidecar. */
  type Trouble = Notice & { detail?: string; busy?: boolean }
}
