/** A private seam of DSH: everything that we take from its page, named once. */
import htm from '../vendor/htm/htm.module.js'
import { require } from './require.js'

/** @type {typeof import('react')} */
export const React = require('react')
/** @type {{createPortal: (child: React.ReactNode, parent: Element) => React.ReactNode}} */
export const { createPortal } = require('react-dom')
/** @type {{useVirtualizer: Page.UseVirtualizer}} */
export const { useVirtualizer } = require('@tanstack/react-virtual')
export const html = /** @type {Page.Html} */ (htm.bind(React.createElement))

/** @type {Page.Primitives} */
export const {
  Button,
  Checkbox,
  MarkdownText,
  Modal,
  Input,
  Menu,
  MenuSurface,
  SegmentedControl,
  StateDot,
  Tag,
  Switch,
  Toast,
  Tooltip,
  useAnchoredPosition,
  useDismissOnOutsidePointer,
  writeClipboard,
  IconBranchOutlineRegular: BranchIcon,
  IconCheckOutlineRegular: CheckIcon,
  IconChevronDownOutlineRegular: ChevronIcon,
  IconChevronRightOutlineRegular: ClosedIcon,
  IconCopyOutlineRegular: CopyIcon,
  IconDownloadOutlineRegular: DownloadIcon,
  IconFolderOpenOutlineRegular: FolderIcon,
  IconGlobeOutlineRegular: GlobeIcon,
  IconQuestionOutlineRegular: ChatIcon,
  IconRefreshOutlineRegular: RefreshIcon,
  PermissionIconReadOnlyRegular: ShieldIcon,
  IconUserOutlineRegular: PersonIcon,
  IconCodeOutlineRegular: CodeIcon,
  IconPlusOutlineRegular: PlusIcon,
  IconWarningOutlineRegular: WarningIcon,
  IconWorkspaceTreeOutlineRegular: WorktreeIcon,
} = require('@deepseek-ai/dsh-client-ui-primitives')
