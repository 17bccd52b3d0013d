import type { ReactNode } from "react";

interface FormProps {
  className?: string;
  onSubmit: (form: FormData) => void;
  children: ReactNode;
}

/** A form that the page handles itself. Unlike one with an `action`, it keeps what was typed. */
export function Form({ className = "stack", onSubmit, children }: FormProps) {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new FormData(event.currentTarget));
      }}
    >
      {children}
    </form>
  );
}

export function fieldOf(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === "string" ? value.trim() : "";
}
