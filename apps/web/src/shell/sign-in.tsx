import { offeredToken, tokenIn } from "../state/token.ts";
import { fieldOf, Form } from "../ui/form.tsx";
import { Failure } from "../ui/use-action.tsx";
import { Brand } from "./brand.tsx";

export function SignIn({ wasRefused }: { wasRefused?: boolean }) {
  return (
    <main className="sign-in">
      <Form onSubmit={(form) => offeredToken.set(tokenIn(fieldOf(form, "token")))}>
        <h1>
          <Brand />
        </h1>
        <p>
          Run <code>farhand link</code> on the source and open what it prints, or paste that link or
          a token here.
        </p>
        {wasRefused && (
          <Failure message="The source refused that token. It may have been revoked." />
        )}
        <label>
          Link or token
          <input name="token" type="password" required pattern="\s*[!-~]+\s*" autoFocus />
        </label>
        <button className="primary">Sign in</button>
      </Form>
    </main>
  );
}
