// What the page and the engine say to each other. Go's package live declares the same, with comments.

export interface Setup {
  figure: string;
  follows?: string[];
  uploadFrom?: string;
  data?: string;
  waits?: boolean;
}

/** The text of each changed value, by parameter. */
export type Changes = Record<string, string>;

export interface Request {
  setup?: string;
  changes?: Changes;
  outcomes: Record<string, string>;
  upload?: { figure: string; serial: number; files: { name: string; size: number }[] };
  cites?: { text: string; built?: string }[];
  export?: string;
  only?: string[];
  attached?: boolean;
}

export interface Response {
  needsData?: boolean;
  problem?: string;
  invalid?: boolean;
  form: string;
  changes?: Changes;
  cited?: string[];
  broken?: string[];
  outcome?: string;
  directive?: string;
}

/** A response with its attachment: a figure's body, or an export. */
export type Answer = Response & { attachment: string };

/** The worker is given the module's parts, then its core piece by piece, and then one request at a time. Code is gzipped and in base64. */
export type ToWorker = { parts: string[] } | { module: string } | { end: true } | { request: Request; attachment: Blob[] };

/** How far a long task has got. A total of 0 is unknown. */
export interface Progress {
  task: string;
  done: number;
  total: number;
  /** Shows it as a percentage, for steps that mean nothing to a reader. */
  inPercent?: boolean;
}

export type FromWorker = { answer: Answer } | { progress: Progress } | { ready: true } | { crash: string };
